//! expect: malloc-bad-slot error
//! message: d_queue
struct Queue {
    int length;
    int *items;
};

int main() {
    Queue *d_queue;
    cudaMalloc(&d_queue, sizeof(Queue));
#ifdef FIXED
    Queue queue = {0, nullptr};
    cudaMalloc(&queue.items, 90 * sizeof(int));
    cudaMemcpy(d_queue, &queue, sizeof queue, cudaMemcpyHostToDevice);
#else
    cudaMalloc(&d_queue->items, 90 * sizeof(int)); //! cause
#endif
    return cudaFree(d_queue) != cudaSuccess;
}

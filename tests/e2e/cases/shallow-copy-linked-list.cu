//! expect: shallow-copy error
//! message: next
struct Node {
    int value;
    Node *next;
};

__global__ void clear(Node *node) {
    for (; node; node = node->next)
        node->value = 0;
}

int main() {
    Node tail = {2, nullptr}, head = {1, &tail}, *d_head;
    cudaMalloc(&d_head, sizeof(Node));
#ifdef FIXED
    cudaMalloc(&head.next, sizeof(Node));
    cudaMemcpy(head.next, &tail, sizeof(Node), cudaMemcpyHostToDevice);
#endif
    cudaMemcpy(d_head, &head, sizeof(Node), cudaMemcpyHostToDevice); //! cause
    clear<<<1, 1>>>(d_head);
    return cudaDeviceSynchronize() != cudaSuccess;
}

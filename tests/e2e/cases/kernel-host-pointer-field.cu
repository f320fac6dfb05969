//! expect: kernel-host-pointer error
//! message: cells
struct Board {
    int width;
    char *cells;
};

__global__ void wipe(Board board) {
    board.cells[threadIdx.x] = 0;
}

int main() {
    Board board = {64, nullptr};
#ifdef FIXED
    cudaMalloc(&board.cells, board.width);
#else
    board.cells = new char[board.width];
#endif
    wipe<<<1, board.width>>>(board); //! cause
    return cudaDeviceSynchronize() != cudaSuccess;
}

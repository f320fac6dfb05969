// Calls your code and checks what it did. Grading uses the instructor's copy of this file.
#ifndef DRIVER_H
#define DRIVER_H

#include "../lab.h"

struct Trail {
    int length;
    int *heights;
};

// Returns a copy of the trail that a kernel can use, and leaves the original as it was.
Trail *upload(const Trail &trail);

__global__ void add_heights(const Trail *trail, int *answer) {
    int total = 0;
    for (int i = 0; i < trail->length; i++)
        total += trail->heights[i];
    *answer = total;
}

int main() {
    int *d_answer = lab::new_answer();
    std::vector<int> heights = lab::numbers(90);
    Trail trail = {90, heights.data()}, copy = {};
    Trail *d_trail = upload(trail);
    add_heights<<<1, 1>>>(d_trail, d_answer);
    lab::check_answer(d_answer, lab::sum(heights));
    lab::require(lab::fetch(&copy, d_trail, 1) && copy.length == 90, "the struct must be on the device");
    lab::require(lab::device_holds(copy.heights, heights), "its heights must be on the device too");
    lab::require(trail.heights == heights.data(), "the host's struct must not change");
    cudaFree(copy.heights);
    cudaFree(d_trail);
    return lab::passed();
}

#endif

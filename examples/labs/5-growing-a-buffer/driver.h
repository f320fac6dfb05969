// Calls your code and checks what it did. Grading uses the instructor's copy of this file.
#ifndef DRIVER_H
#define DRIVER_H

#include "../lab.h"

// Returns a larger device array that starts with the old one's values, and frees the old one.
int *grow(int *d_old, int old_count, int new_count);

__global__ void add_up(const int *values, int count, int *answer) {
    int total = 0;
    for (int i = 0; i < count; i++)
        total += values[i];
    *answer = total;
}

int main() {
    int *d_answer = lab::new_answer();
    std::vector<int> events = lab::numbers(100);
    int *d_events = grow(lab::on_device(events), 100, 4000);
    lab::require(lab::device_holds(d_events, events), "the new array must start with the 100 old values");
    lab::require(cudaMemset(d_events + 100, 0, 3900 * sizeof(int)) == cudaSuccess, "it must have room for 4000");
    add_up<<<1, 1>>>(d_events, 4000, d_answer);
    lab::check_answer(d_answer, lab::sum(events));
    cudaFree(d_events);
    return lab::passed();
}

#endif

#include "driver.h"

Route *upload(const Route *routes, int count) {
    std::vector<Route> staged(routes, routes + count);
    for (Route route : staged) {
        int *d_minutes = nullptr;
        cudaMalloc(&d_minutes, route.stops * sizeof(int));
        cudaMemcpy(d_minutes, route.minutes, route.stops * sizeof(int), cudaMemcpyHostToDevice);
        route.minutes = d_minutes;
    }

    Route *d_routes = nullptr;
    cudaMalloc(&d_routes, count * sizeof(Route));
    cudaMemcpy(d_routes, staged.data(), count * sizeof(Route), cudaMemcpyHostToDevice);
    return d_routes;
}

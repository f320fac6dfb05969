#include "driver.h"

int read_bin(const int *d_histogram, int bin) {
    return d_histogram[bin];
}

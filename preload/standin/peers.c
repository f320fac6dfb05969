#include "preload/standin/peers.h"

#include "src/device/pointer.h"

static bool is_shut_out(uintptr_t address, enum memory_kind allocator, int *owner) {
    struct device_pointer block;
    (void)allocator;
    if (!device_pointer_describe(address, &block))
        return false;
    *owner = block.device;
    return !block.is_on_host && block.device != device_current() && block.access == DEVICE_NO_ACCESS;
}

const struct peers standin_peers = {device_count, device_current, is_shut_out};

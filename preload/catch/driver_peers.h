/* The real driver's account of which device may use what. It can tell nothing until it is bound. */
#ifndef PTRGUARD_PRELOAD_CATCH_DRIVER_PEERS_H
#define PTRGUARD_PRELOAD_CATCH_DRIVER_PEERS_H

#include "src/model/world.h"

extern const struct peers driver_peers;

/* Does nothing unless the driver is loaded. Takes the loader's lock, so never within a core step. */
void driver_peers_bind(void);

#endif

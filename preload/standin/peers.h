/* The stand-in's account of which device may use what. */
#ifndef PTRGUARD_PRELOAD_STANDIN_PEERS_H
#define PTRGUARD_PRELOAD_STANDIN_PEERS_H

#include "src/model/world.h"

extern const struct peers standin_peers;

#endif

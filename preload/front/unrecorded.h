/* Addresses at which the heap map is known to have no live block, so that a free of one needs no look at the map.
 *
 * A training step frees some thousands of addresses, which would touch a thousand of the map's cache lines. Here a line
 * covers 4 KiB of the heap. A bit outlives its block, so a loop writes nothing and its threads share the lines.
 * Only a block's owner may add or remove its address. */
#ifndef PTRGUARD_PRELOAD_FRONT_UNRECORDED_H
#define PTRGUARD_PRELOAD_FRONT_UNRECORDED_H

#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>

enum { UNRECORDED_GRANULE = 16, UNRECORDED_BITS = 32, UNRECORDED_WORDS = 32768 };

/* A word's low half has a bit for each granule of a span. Its high half tells which of the spans that share it. */
extern __attribute__((visibility("hidden"))) _Atomic uint64_t unrecorded_words[UNRECORDED_WORDS];

struct unrecorded_place {
    _Atomic uint64_t *word;
    uint64_t tag;
    uint64_t bit; /* 0 for an address within a granule, which is never known */
};

static inline struct unrecorded_place unrecorded_place_of(uintptr_t address) {
    uintptr_t granule = address / UNRECORDED_GRANULE;
    uintptr_t span = granule / UNRECORDED_BITS;
    uint64_t tag = span / UNRECORDED_WORDS;
    /* Threads' arenas are aligned alike, so the tag moves them apart, by whole cache lines. */
    return (struct unrecorded_place){&unrecorded_words[(span + tag * 0x9E38) % UNRECORDED_WORDS], tag,
                                     (uint64_t)(address % UNRECORDED_GRANULE == 0) << granule % UNRECORDED_BITS};
}

static inline bool unrecorded_word_holds(uint64_t word, struct unrecorded_place place) {
    return word >> UNRECORDED_BITS == place.tag && (word & place.bit);
}

static inline bool unrecorded_holds(uintptr_t address) {
    struct unrecorded_place place = unrecorded_place_of(address);
    return unrecorded_word_holds(atomic_load_explicit(place.word, memory_order_relaxed), place);
}

/* It may be lost to another thread's change, or push out a span that shares the word. */
static inline void unrecorded_add(uintptr_t address) {
    struct unrecorded_place place = unrecorded_place_of(address);
    uint64_t word = atomic_load_explicit(place.word, memory_order_relaxed);
    uint64_t kept = word >> UNRECORDED_BITS == place.tag ? word : place.tag << UNRECORDED_BITS;
    atomic_compare_exchange_strong(place.word, &word, kept | place.bit);
}

static inline void unrecorded_remove(uintptr_t address) {
    if (unrecorded_holds(address))
        atomic_fetch_and(unrecorded_place_of(address).word, ~unrecorded_place_of(address).bit);
}

static inline void unrecorded_forget_all(void) {
    for (_Atomic uint64_t *word = unrecorded_words; word < unrecorded_words + UNRECORDED_WORDS; word++)
        if (atomic_load_explicit(word, memory_order_relaxed))
            *word = 0;
}

#endif

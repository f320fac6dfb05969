#include "src/rules/sizes/launch_numbers.h"

#include <string.h>

static size_t volume(const uint32_t axes[3]) {
    return (size_t)axes[0] * axes[1] * axes[2];
}

static void add_fields(struct launch_numbers *numbers, const struct call_facts *facts, size_t index) {
    const struct kernel_parameter *parameter = &facts->kernel->parameters[index];
    for (size_t offset = 0; parameter->type && offset < parameter->place.size; offset += sizeof(int)) {
        size_t start = 0;
        size_t value = 0;
        const struct type *leaf = type_leaf_at(parameter->type, offset, NULL, &start);
        bool is_integer = leaf && leaf->kind == TYPE_INTEGER && leaf->size >= sizeof(int) && leaf->size <= sizeof value;
        if (!is_integer || start != offset || numbers->count == LAUNCH_MOST_NUMBERS)
            continue;
        memcpy(&value, facts->arguments + parameter->place.offset + offset, leaf->size);
        numbers->items[numbers->count++] = (struct launch_number){value, index + 1};
    }
}

struct launch_numbers launch_numbers_of(const struct call_facts *facts) {
    const struct launch *launch = &facts->event->launch;
    struct launch_numbers numbers = {.blocks = volume(launch->grid), .threads_in_block = volume(launch->block)};
    numbers.threads = numbers.blocks * numbers.threads_in_block;
    for (size_t i = 0; facts->arguments && i < facts->kernel->parameter_count; i++)
        add_fields(&numbers, facts, i);
    return numbers;
}

const struct launch_number *launch_numbers_find(const struct launch_numbers *numbers, size_t least, size_t most) {
    for (const struct launch_number *number = numbers->items; number < numbers->items + numbers->count; number++)
        if (number->value >= least && number->value <= most)
            return number;
    return NULL;
}

static bool is_product(const struct launch_numbers *numbers, size_t count, unsigned factors) {
    for (const struct launch_number *number = numbers->items; number < numbers->items + numbers->count; number++) {
        bool divides = factors > 1 && number->value > 1 && count % number->value == 0;
        if (number->value == count || (divides && is_product(numbers, count / number->value, factors - 1)))
            return true;
    }
    return false;
}

bool launch_numbers_state(const struct launch_numbers *numbers, size_t count) {
    return is_product(numbers, count, 3);
}

bool launch_numbers_are_shaped_for(const struct launch_numbers *numbers, size_t count) {
    return numbers->threads - count < numbers->threads_in_block;
}

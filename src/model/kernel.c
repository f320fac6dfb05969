#include "src/model/kernel.h"

#include "src/base/alloc.h"
#include "src/base/frequency.h"
#include "src/footprint/footprint.h"
#include "src/model/world.h"
#include "src/site/program/demangle.h"
#include "src/site/program/ownership.h"
#include "src/site/program/variable.h"

#include <string.h>

enum { WORD = sizeof(uint64_t) };

static int ask_driver(uintptr_t handle, struct parameter_place *places) {
    for (int count = 0; handle && count < KERNEL_MOST_PARAMETERS; count++) {
        int answer = world.device->kernel_parameter(handle, (size_t)count, &places[count].offset, &places[count].size);
        if (answer <= 0)
            return answer < 0 ? -1 : count;
    }
    return -1;
}

static bool set_places(struct kernel *kernel, const struct parameter_place *places, size_t count) {
    for (size_t i = 0; i < count; i++) {
        if (places[i].offset < kernel->argument_bytes || places[i].offset + places[i].size > KERNEL_MOST_ARGUMENT_BYTES)
            return false;
        kernel->argument_bytes = places[i].offset + places[i].size;
    }
    kernel->parameters = alloc_lasting(count, sizeof *kernel->parameters);
    kernel->parameter_count = count;
    for (size_t i = 0; i < count; i++)
        kernel->parameters[i].place = places[i];
    return true;
}

/* A type whose size differs on the device, as a lambda's wrapper may, says nothing of the bytes that are passed. */
static void set_types(struct kernel *kernel, stack_id launch) {
    static const struct type *types[KERNEL_MOST_PARAMETERS];
    int count = -1;
    if (stack_has_debug_info(launch))
        count = variable_kernel_parameters(launch, kernel->mangled_name, types, ARRAY_LENGTH(types));
    if (count != (int)kernel->parameter_count)
        count = demangle_parameters(kernel->mangled_name, types, ARRAY_LENGTH(types));
    for (size_t i = 0; count == (int)kernel->parameter_count && i < kernel->parameter_count; i++)
        if (types[i] && types[i]->size == kernel->parameters[i].place.size)
            kernel->parameters[i].type = types[i];
}

static bool may_be_address(const struct type *parameter, size_t offset, const struct type **pointer) {
    *pointer = NULL;
    if (!parameter || parameter->kind == TYPE_OTHER)
        return true;
    size_t start = 0;
    const struct type *leaf = type_leaf_at(parameter, offset, NULL, &start);
    if (!leaf || leaf->kind == TYPE_FLOAT)
        return false;
    if (leaf->kind == TYPE_POINTER && start == offset)
        *pointer = leaf;
    /* Addresses also travel as 64-bit integers, and in arrays of bytes. */
    return leaf->kind != TYPE_INTEGER || leaf->size == WORD || leaf->size == 1;
}

static struct kernel_words keep_words(const struct kernel_word *words, size_t count) {
    return (struct kernel_words){memcpy(alloc_lasting(count, sizeof *words), words, count * sizeof *words), count};
}

static void find_words(struct kernel *kernel) {
    static struct kernel_word words[KERNEL_MOST_ARGUMENT_BYTES / WORD];
    size_t count = 0;
    for (size_t i = 0; i < kernel->parameter_count; i++) {
        const struct kernel_parameter *parameter = &kernel->parameters[i];
        const struct type *pointer = NULL;
        for (size_t offset = 0; offset + WORD <= parameter->place.size; offset += WORD)
            if (may_be_address(parameter->type, offset, &pointer))
                words[count++] = (struct kernel_word){pointer, (uint16_t)(parameter->place.offset + offset),
                                                      (uint16_t)i, (uint16_t)offset};
    }
    kernel->words = keep_words(words, count);
    size_t declared = 0;
    for (size_t i = 0; i < count; i++)
        if (words[i].pointer)
            words[declared++] = words[i];
    kernel->pointers = keep_words(words, declared);
}

struct kernel *kernel_create(const char *mangled_name, struct image *image, uintptr_t driver_handle, stack_id launch) {
    static struct parameter_place places[KERNEL_MOST_PARAMETERS];
    struct kernel *kernel = alloc_lasting(1, sizeof *kernel);
    kernel->mangled_name = text_intern(mangled_name);
    kernel->image = image;
    int count = ask_driver(driver_handle, places);
    if (count < 0 && image)
        count = image_parameters(image, world.device->architecture(), mangled_name, places);
    kernel->has_signature = count >= 0 && set_places(kernel, places, (size_t)count);
    if (kernel->has_signature) {
        set_types(kernel, launch);
        find_words(kernel);
    }
    return kernel;
}

void kernel_ask_shared_limit(struct kernel *kernel, const struct launch *launch, uintptr_t driver_handle) {
    if (!kernel_has_shared_room(kernel, launch))
        kernel->shared_limit = (uint32_t)world.device->kernel_shared_limit(launch->kernel, driver_handle);
}

struct ptx_program *kernel_ptx(struct kernel *kernel) {
    if (!kernel->image)
        return NULL;
    unsigned gpu = world.device->architecture();
    kernel->has_unreadable_ptx = image_ptx_is_unreadable(kernel->image, gpu, kernel->mangled_name);
    return image_ptx(kernel->image, gpu);
}

static int note_variable(void *context, const struct ptx_symbol *variable) {
    struct kernel *kernel = context;
    kernel->names_managed_variable |= variable->is_managed;
    return -1;
}

/* Not RARE, which would have all that it calls compiled for size. */
__attribute__((noinline)) static struct footprint *sum_up(struct kernel *kernel) {
    static struct parameter_place places[KERNEL_MOST_PARAMETERS];
    struct footprint_kernel code = {kernel_ptx(kernel),      kernel->mangled_name, places, kernel->parameter_count,
                                    ownership_file_is_users, note_variable,        kernel};
    for (size_t i = 0; i < kernel->parameter_count; i++)
        places[i] = kernel->parameters[i].place;
    return code.program ? footprint_create(&code) : NULL;
}

struct footprint *kernel_footprint(struct kernel *kernel) {
    if (!kernel->is_summed_up)
        kernel->footprint = sum_up(kernel);
    kernel->is_summed_up = true;
    return kernel->footprint;
}

COMMON bool kernel_pack(const struct kernel *kernel, const struct launch *launch, unsigned char *out) {
    if (!launch->arguments) {
        if (launch->packed)
            memcpy(out, launch->packed, kernel->argument_bytes);
        return launch->packed || kernel->argument_bytes == 0;
    }
    memset(out, 0, kernel->argument_bytes);
    for (size_t i = 0; i < kernel->parameter_count; i++) {
        if (!launch->arguments[i])
            return false;
        struct parameter_place place = kernel->parameters[i].place;
        if (place.size == WORD) /* a single move, where a size known only at run time is a call */
            memcpy(out + place.offset, launch->arguments[i], WORD);
        else
            memcpy(out + place.offset, launch->arguments[i], place.size);
    }
    return true;
}

bool kernel_pack_pointers(const struct kernel *kernel, const struct launch *launch, unsigned char *out) {
    if (!launch->arguments)
        return kernel_pack(kernel, launch, out);
    for (size_t i = 0; i < kernel->pointers.count; i++) {
        const struct kernel_word *word = &kernel->pointers.items[i];
        const unsigned char *parameter = launch->arguments[word->parameter];
        if (!parameter)
            return false;
        memcpy(out + word->offset, parameter + word->inner_offset, WORD);
    }
    return true;
}

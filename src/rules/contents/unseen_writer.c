#include "src/rules/contents/unseen_writer.h"

#include "src/base/alloc.h"
#include "src/base/dynamic.h"
#include "src/base/text.h"
#include "src/model/world.h"
#include "src/report/report.h"

/* Network cards, disks, the CPU through a window of the GPU's, video engines and ray tracing. */
static const char *const direct_writers[] = {
    "libibverbs", "libfabric", "libgdrapi", "libcufile",        "libnvshmem_host",       "libnvcuvid", "libnvjpeg",
    "libnvoptix", "libcudla",  "libcxi",    "libnvidia-encode", "libnvidia-opticalflow", "libpsm2",
};

static int is_direct_writer(struct dl_phdr_info *module, size_t size, void *found) {
    (void)size;
    for (size_t i = 0; i < ARRAY_LENGTH(direct_writers); i++)
        if (library_name_is(dynamic_soname(module), direct_writers[i])) {
            *(const char **)found = direct_writers[i];
            return 1;
        }
    return 0;
}

const char *unseen_writer(void) {
    const char *library = NULL;
    if (report_has_gaps() || (world.device->may_miss_calls && world.device->may_miss_calls()))
        return "a call that was not watched";
    dl_iterate_phdr(is_direct_writer, (void *)&library);
    return library;
}

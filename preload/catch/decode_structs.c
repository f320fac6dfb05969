#include "preload/catch/decode_structs.h"

#include <cuda.h>
#include <driver_types.h>
#include <string.h>

static void direct(struct operand *operand, enum side side, struct event *event) {
    if (operand->side == SIDE_ANY)
        operand->side = side;
    else if (side == SIDE_HOST)
        event->bad_direction = true; /* symbols and arrays are always on the device */
}

void decode_direction(uint32_t kind, struct event *event) {
    event->has_direction = true;
    event->bad_direction = kind > cudaMemcpyDefault;
    if (kind >= cudaMemcpyDefault)
        return;
    direct(&event->to, kind == cudaMemcpyHostToDevice || kind == cudaMemcpyDeviceToDevice ? SIDE_DEVICE : SIDE_HOST,
           event);
    direct(&event->from, kind == cudaMemcpyDeviceToHost || kind == cudaMemcpyDeviceToDevice ? SIDE_DEVICE : SIDE_HOST,
           event);
}

void decode_extent(const struct cudaExtent *extent, struct event *event) {
    event->width = extent->width;
    event->height = extent->height;
    event->depth = extent->depth;
}

void decode_pitched(const struct cudaPitchedPtr *pitched, const struct cudaPos *position, struct operand *operand) {
    *operand = (struct operand){.address = (uintptr_t)pitched->ptr,
                                .side = SIDE_ANY,
                                .pitch = pitched->pitch,
                                .slice_rows = pitched->ysize,
                                .offset = position->x + (position->y + position->z * pitched->ysize) * pitched->pitch};
}

static struct operand array_operand(const void *array, size_t x, size_t y, size_t z) {
    return (struct operand){.address = (uintptr_t)array, .side = SIDE_ARRAY, .offset = x, .row = y, .slice = z};
}

static void decode_3d_operand(cudaArray_t array, const struct cudaPitchedPtr *pitched, const struct cudaPos *position,
                              struct operand *operand, struct event *event) {
    if (array) {
        *operand = array_operand(array, position->x, position->y, position->z);
        event->width_in_texels = true;
    } else {
        decode_pitched(pitched, position, operand);
    }
}

static void decode_copy_3d(const struct cudaMemcpy3DParms *copy, struct event *event) {
    decode_3d_operand(copy->dstArray, &copy->dstPtr, &copy->dstPos, &event->to, event);
    decode_3d_operand(copy->srcArray, &copy->srcPtr, &copy->srcPos, &event->from, event);
    decode_extent(&copy->extent, event);
    decode_direction(copy->kind, event);
}

static void decode_copy_3d_peer(const struct cudaMemcpy3DPeerParms *peer, struct event *event) {
    decode_copy_3d(&(struct cudaMemcpy3DParms){peer->srcArray, peer->srcPos, peer->srcPtr, peer->dstArray, peer->dstPos,
                                               peer->dstPtr, peer->extent, cudaMemcpyDeviceToDevice},
                   event);
    event->has_direction = false;
}

struct driver_operand {
    CUmemorytype type;
    const void *host;
    CUdeviceptr device;
    CUarray array;
    struct cudaPos position;
    size_t pitch, rows;
};

static void decode_driver_operand(const struct driver_operand *given, struct operand *operand) {
    if (given->type == CU_MEMORYTYPE_ARRAY) {
        *operand = array_operand(given->array, given->position.x, given->position.y, given->position.z);
        return;
    }
    bool on_host = given->type == CU_MEMORYTYPE_HOST;
    void *start = on_host ? (void *)given->host : (void *)given->device;
    decode_pitched(&(struct cudaPitchedPtr){start, given->pitch, 0, given->rows}, &given->position, operand);
    if (given->type != CU_MEMORYTYPE_UNIFIED)
        operand->side = on_host ? SIDE_HOST : SIDE_DEVICE;
}

#define DRIVER_OPERAND(copy, side, z, rows)                                                                            \
    (&(struct driver_operand){(copy)->side##MemoryType,                                                                \
                              (copy)->side##Host,                                                                      \
                              (copy)->side##Device,                                                                    \
                              (copy)->side##Array,                                                                     \
                              {(copy)->side##XInBytes, (copy)->side##Y, (z)},                                          \
                              (copy)->side##Pitch,                                                                     \
                              (rows)})

static void decode_driver_copy_2d(const CUDA_MEMCPY2D *copy, struct event *event) {
    decode_driver_operand(DRIVER_OPERAND(copy, dst, 0, 0), &event->to);
    decode_driver_operand(DRIVER_OPERAND(copy, src, 0, 0), &event->from);
    decode_extent(&(struct cudaExtent){copy->WidthInBytes, copy->Height, 1}, event);
}

/* CUDA_MEMCPY3D_PEER differs only in fields that are reserved here. */
static void decode_driver_copy_3d(const CUDA_MEMCPY3D *copy, struct event *event) {
    decode_driver_operand(DRIVER_OPERAND(copy, dst, copy->dstZ, copy->dstHeight), &event->to);
    decode_driver_operand(DRIVER_OPERAND(copy, src, copy->srcZ, copy->srcHeight), &event->from);
    decode_extent(&(struct cudaExtent){copy->WidthInBytes, copy->Height, copy->Depth}, event);
}

static enum source_order source_order_of(unsigned order) {
    static const enum source_order orders[] = {SOURCE_ORDER_USUAL, SOURCE_ORDER_STREAM, SOURCE_ORDER_DURING_CALL,
                                               SOURCE_ORDER_ANY};
    return order < sizeof orders / sizeof *orders ? orders[order] : SOURCE_ORDER_USUAL;
}

/* CUmemcpyAttributes and cudaMemcpyAttributes, which CUDA 12.7 and older do not declare. */
struct copy_attributes {
    unsigned source_order;
    CUmemLocation source_hint, target_hint;
    unsigned flags;
};

void decode_copy_attributes(const void *attributes, size_t index, struct event *event) {
    event->source_order = source_order_of(((const struct copy_attributes *)attributes)[index].source_order);
}

#if CUDA_VERSION >= 12080
static struct operand batch_operand(const CUmemcpy3DOperand *given, const struct event *event) {
    if (given->type == CU_MEMCPY_OPERAND_TYPE_ARRAY) {
        const CUoffset3D *offset = &given->op.array.offset;
        return array_operand(given->op.array.array, offset->x, offset->y, offset->z);
    }
    return (struct operand){.address = given->op.ptr.ptr,
                            .side = SIDE_ANY,
                            .pitch = given->op.ptr.rowLength ? given->op.ptr.rowLength : event->width,
                            .slice_rows = given->op.ptr.layerHeight ? given->op.ptr.layerHeight : event->height};
}

/* The runtime's cudaMemcpy3DBatchOp has the same layout. */
void decode_batch_3d(const void *operations, size_t index, struct event *event) {
    const CUDA_MEMCPY3D_BATCH_OP *copy = (const CUDA_MEMCPY3D_BATCH_OP *)operations + index;
    decode_extent(&(struct cudaExtent){copy->extent.width, copy->extent.height, copy->extent.depth}, event);
    event->to = batch_operand(&copy->dst, event);
    event->from = batch_operand(&copy->src, event);
    event->width_in_texels = event->to.side == SIDE_ARRAY || event->from.side == SIDE_ARRAY;
    event->source_order = source_order_of(copy->srcAccessOrder);
    event->pitch_in_texels = event->width_in_texels;
}
#else
/* Headers this old do not describe the struct, so the copy may write anywhere. */
void decode_batch_3d(const void *operations, size_t index, struct event *event) {
    (void)operations;
    (void)index;
    event->kind = EVENT_WRITE;
}
#endif

void decode_extra(void **extra, struct launch *launch) {
    for (; extra && extra[0] != CU_LAUNCH_PARAM_END; extra += 2)
        if (extra[0] == CU_LAUNCH_PARAM_BUFFER_POINTER)
            launch->packed = extra[1];
}

/* Every struct that describes a launch, the runtime's or the driver's, has these seven numbers side by side. */
static void decode_shape(const void *numbers, struct launch *launch) {
    uint32_t shape[7];
    memcpy(shape, numbers, sizeof shape);
    memcpy(launch->grid, shape, sizeof launch->grid);
    memcpy(launch->block, shape + 3, sizeof launch->block);
    launch->shared_bytes = shape[6];
}

static void decode_launch_attribute(const CUlaunchAttribute *attribute, struct launch *launch) {
    enum { LAUNCH_COMPLETION_EVENT = 12 }; /* since CUDA 12.3 */
    if (attribute->id == CU_LAUNCH_ATTRIBUTE_PROGRAMMATIC_EVENT || (int)attribute->id == LAUNCH_COMPLETION_EVENT)
        launch->records_event = true;
    else if (attribute->id == CU_LAUNCH_ATTRIBUTE_COOPERATIVE)
        launch->is_cooperative = attribute->value.cooperative != 0;
    else if (attribute->id == CU_LAUNCH_ATTRIBUTE_CLUSTER_DIMENSION)
        memcpy(launch->cluster, &attribute->value.clusterDim, sizeof launch->cluster);
}

static void decode_launch_config(const CUlaunchConfig *config, struct event *event) {
    decode_shape(config, &event->launch);
    for (unsigned i = 0; config->attrs && i < config->numAttrs; i++)
        decode_launch_attribute(&config->attrs[i], &event->launch);
    event->stream = (uintptr_t)config->hStream;
    event->is_async = true;
}

static void decode_kernel_node(const CUDA_KERNEL_NODE_PARAMS_v1 *node, struct launch *launch) {
    launch->kernel = (uintptr_t)node->func;
    decode_shape((const char *)node + offsetof(CUDA_KERNEL_NODE_PARAMS_v1, gridDimX), launch);
    launch->arguments = node->kernelParams;
    decode_extra(node->extra, launch);
}

static void decode_driver_kernel_node(const void *parameters, struct launch *launch) {
    decode_kernel_node(parameters, launch);
    if (!launch->kernel)
        launch->kernel = (uintptr_t)((const CUDA_KERNEL_NODE_PARAMS_v2 *)parameters)->kern;
}

static void decode_fill_node(const CUDA_MEMSET_NODE_PARAMS *fill, struct event *event) {
    event->to =
        (struct operand){.address = fill->dst, .side = SIDE_DEVICE, .pitch = fill->height > 1 ? fill->pitch : 0};
    event->fill = fill->value;
    event->unit = fill->elementSize;
    event->width = fill->width * fill->elementSize;
    event->height = fill->height;
}

/* The runtime's struct, and the driver's second version, have the same layout. */
static void decode_allocation_node(const CUDA_MEM_ALLOC_NODE_PARAMS *allocation, struct event *event) {
    event->width = allocation->bytesize;
    event->has_slot = true;
    event->slot = (uintptr_t)&allocation->dptr;
}

/* The start of CUgraphNodeParams and of cudaGraphNodeParams, which CUDA 12.0 and 12.1 do not declare. */
struct any_node {
    CUgraphNodeType type;
    int reserved[3];
    union {
        CUDA_KERNEL_NODE_PARAMS_v2 kernel;
        CUDA_MEMSET_NODE_PARAMS fill;
        CUDA_MEM_ALLOC_NODE_PARAMS allocation;
        CUdeviceptr freed;
        CUgraph child;
        struct {
            int reserved[4];
            union {
                CUDA_MEMCPY3D of_driver;
                struct cudaMemcpy3DParms of_runtime;
            };
        } copy;
    };
};

static enum event_kind kind_of_node(CUgraphNodeType type) {
    switch (type) {
    case CU_GRAPH_NODE_TYPE_KERNEL: return EVENT_LAUNCH;
    case CU_GRAPH_NODE_TYPE_MEMCPY: return EVENT_COPY;
    case CU_GRAPH_NODE_TYPE_MEMSET: return EVENT_FILL;
    case CU_GRAPH_NODE_TYPE_MEM_ALLOC: return EVENT_ALLOCATE;
    case CU_GRAPH_NODE_TYPE_MEM_FREE: return EVENT_FREE;
    case CU_GRAPH_NODE_TYPE_HOST:
    case CU_GRAPH_NODE_TYPE_EXT_SEMAS_WAIT: return EVENT_HOST_FUNCTION;
    case CU_GRAPH_NODE_TYPE_EMPTY:
    case CU_GRAPH_NODE_TYPE_WAIT_EVENT:
    case CU_GRAPH_NODE_TYPE_EVENT_RECORD:
    case CU_GRAPH_NODE_TYPE_EXT_SEMAS_SIGNAL: return EVENT_OTHER;
    default: return EVENT_WRITE; /* child graphs, conditions, batches, and types newer than these headers */
    }
}

static void decode_any_node(const struct any_node *node, struct event *event) {
    enum event_kind kind = kind_of_node(node->type);
    *(event->action == ACTION_EDIT_NODE ? &event->node_kind : &event->kind) = kind;
    if (kind == EVENT_LAUNCH && event->is_driver)
        decode_driver_kernel_node(&node->kernel, &event->launch);
    else if (kind == EVENT_LAUNCH)
        decode_kernel_node((const CUDA_KERNEL_NODE_PARAMS_v1 *)&node->kernel, &event->launch);
    else if (kind == EVENT_COPY && event->is_driver)
        decode_driver_copy_3d(&node->copy.of_driver, event);
    else if (kind == EVENT_COPY)
        decode_copy_3d(&node->copy.of_runtime, event);
    else if (kind == EVENT_FILL)
        decode_fill_node(&node->fill, event);
    else if (kind == EVENT_ALLOCATE)
        decode_allocation_node(&node->allocation, event);
    else if (kind == EVENT_FREE)
        event->to = (struct operand){.address = node->freed, .side = SIDE_DEVICE};
    else if (node->type == CU_GRAPH_NODE_TYPE_GRAPH)
        event->handle[1] = (uintptr_t)node->child;
}

static void decode_format(const struct cudaChannelFormatDesc *format, struct event *event) {
    if (format->f <= cudaChannelFormatKindFloat)
        event->channels = (format->x > 0) + (format->y > 0) + (format->z > 0) + (format->w > 0);
}

static void decode_resource(const struct cudaResourceDesc *resource, struct event *event) {
    if (resource->resType == cudaResourceTypeArray)
        event->handle[0] = (uintptr_t)resource->res.array.array;
}

bool decode_struct(enum role role, const void *parameters, struct event *event) {
    switch (role) {
    case COPY_3D: decode_copy_3d(parameters, event); return true;
    case COPY_3D_PEER: decode_copy_3d_peer(parameters, event); return true;
    case DRIVER_COPY_2D: decode_driver_copy_2d(parameters, event); return true;
    case DRIVER_COPY_3D: decode_driver_copy_3d(parameters, event); return true;
    case OPERATION_3D: decode_batch_3d(parameters, 0, event); return true;
    case LAUNCH_CONFIG: decode_launch_config(parameters, event); return true;
    case KERNEL_NODE: decode_kernel_node(parameters, &event->launch); return true;
    case DRIVER_KERNEL_NODE: decode_driver_kernel_node(parameters, &event->launch); return true;
    case FILL_NODE: decode_fill_node(parameters, event); return true;
    case ALLOCATION_NODE: decode_allocation_node(parameters, event); return true;
    case FORMAT: decode_format(parameters, event); return true;
    case RESOURCE: decode_resource(parameters, event); return true;
    case ANY_NODE:
    case DRIVER_NODE: decode_any_node(parameters, event); return true;
    default: return false;
    }
}

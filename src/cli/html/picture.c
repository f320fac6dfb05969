/* Each row of the picture is a pointer and the block that it leads to, and has a band of the drawing to itself:
 *
 *     | host:  variables   blocks |  gutter  | device: blocks |
 *
 * A pointer that is stored in a block is a slot in it. Its arrow runs in the gutter, so it crosses no block. */
#include "src/cli/html/parts.h"

#include <string.h>

enum {
    MARGIN = 14,
    VARIABLE_WIDTH = 150,
    BLOCK_WIDTH = 236,
    HOST_BLOCK_X = MARGIN + VARIABLE_WIDTH + 44,
    HOST_WIDTH = HOST_BLOCK_X + BLOCK_WIDTH + MARGIN,
    GUTTER_WIDTH = 100,
    DEVICE_X = HOST_WIDTH + GUTTER_WIDTH,
    WIDTH = DEVICE_X + BLOCK_WIDTH + 2 * MARGIN,
    HEADING_HEIGHT = 44,
    BLOCK_HEIGHT = 56,
    SLOT_HEIGHT = 36,
    ARROW_HEAD = 11,
    VARIABLE_CHARACTERS = 14,
    SLOT_CHARACTERS = 21,
    ORIGIN_CHARACTERS = 30,
    LEAST_ROUNDED_SIZE = 1000000, /* more digits would not fit; the history has them all */
};

enum side { SIDE_HOST, SIDE_NEITHER, SIDE_DEVICE };

struct block {
    const struct picture_row *row;
    const struct block *holder; /* of the pointer to it; null for a variable */
    int slot;                   /* of that pointer, in the holder */
    int slot_count;
    const char *origin;
    enum side side;
    int x, y, width;
};

static enum side side_of(enum space space) {
    if (space == SPACE_DEVICE || space == SPACE_MANAGED || space == SPACE_FREED)
        return SIDE_DEVICE;
    return space == SPACE_NULL || space == SPACE_WILD || space == SPACE_UNKNOWN ? SIDE_NEITHER : SIDE_HOST;
}

static int height_of(const struct block *block) {
    return BLOCK_HEIGHT + block->slot_count * SLOT_HEIGHT;
}

static void find_holder(struct block *blocks, size_t index) {
    for (size_t i = index; blocks[index].row->depth && i-- > 0;) {
        if (blocks[i].row->depth == blocks[index].row->depth - 1) {
            blocks[index].holder = &blocks[i];
            blocks[index].slot = blocks[i].slot_count++;
            return;
        }
    }
}

static const char *origin_of(const struct picture_row *row, const char *main_file) {
    const struct place *place = &row->origin_place;
    if (!row->origin || !place->file || place->line <= 0)
        return row->origin;
    if (place->file == main_file)
        return text_intern_printf("%s at line %d", row->origin, place->line);
    const char *full = text_intern_printf("%s at %s:%d", row->origin, text_base_name(place->file), place->line);
    return strlen(full) <= ORIGIN_CHARACTERS ? full : row->origin;
}

/* Returns the height of the drawing. */
static int lay_out(struct block *blocks, const struct finding *finding) {
    static const int lefts[] = {HOST_BLOCK_X, HOST_WIDTH + MARGIN, DEVICE_X + MARGIN};
    for (size_t i = 0; i < finding->row_count; i++) {
        enum side side = side_of(finding->picture[i].space);
        int width = side == SIDE_NEITHER ? GUTTER_WIDTH - 2 * MARGIN : BLOCK_WIDTH;
        blocks[i] = (struct block){.row = &finding->picture[i], .side = side, .x = lefts[side], .width = width};
        blocks[i].origin = origin_of(blocks[i].row, finding->location.place.file);
        find_holder(blocks, i);
    }
    int y = HEADING_HEIGHT;
    for (size_t i = 0; i < finding->row_count; i++) {
        blocks[i].y = y;
        y += height_of(&blocks[i]) + MARGIN;
    }
    return y;
}

static void draw_box(FILE *out, const char *kind, int x, int y, int width, int height) {
    fprintf(out, "<rect class=\"%s\" x=\"%d\" y=\"%d\" width=\"%d\" height=\"%d\" rx=\"7\"/>", kind, x, y, width,
            height);
}

static void draw_label(FILE *out, const char *kind, int x, int y, const char *label, size_t most_characters) {
    fprintf(out, "<text class=\"%s\" x=\"%d\" y=\"%d\">", kind, x, y);
    markup_clipped(out, label, most_characters);
    fputs("</text>", out);
}

static void draw_block(FILE *out, const struct block *block) {
    const struct picture_row *row = block->row;
    const char *space = space_name(row->space);
    if (block->side == SIDE_NEITHER) {
        draw_box(out, "block void", block->x, block->y + 12, block->width, height_of(block) - 24);
        draw_label(out, "nowhere", block->x + block->width / 2, block->y + 33, space, ORIGIN_CHARACTERS);
        return;
    }
    const char *origin = block->origin;
    if (row->size >= LEAST_ROUNDED_SIZE)
        space = text_intern_printf("%s, %.1f MB", space, (double)row->size / 1e6);
    else if (row->size)
        space = text_intern_printf("%s, %zu byte%s", space, row->size, row->size == 1 ? "" : "s");
    draw_box(out, row->space == SPACE_FREED ? "block void" : "block", block->x, block->y, block->width,
             height_of(block));
    draw_label(out, "space", block->x + 12, block->y + (origin ? 24 : 33), space, ORIGIN_CHARACTERS);
    draw_label(out, "origin", block->x + 12, block->y + 44, origin, ORIGIN_CHARACTERS);
}

/* `direction` is 1 for an arrow that ends pointing right, and -1 for left. The curve bends through x = `bend`. */
static void draw_arrow(FILE *out, int from_x, int from_y, int bend, int to_x, int to_y, int direction) {
    int neck = to_x - direction * ARROW_HEAD;
    fprintf(out, "<circle class=\"tip\" cx=\"%d\" cy=\"%d\" r=\"4\"/>", from_x, from_y);
    fprintf(out, "<path class=\"arrow\" d=\"M%d %dC%d %d %d %d %d %d\"/>", from_x, from_y, bend, from_y, bend, to_y,
            neck, to_y);
    fprintf(out, "<path class=\"tip\" d=\"M%d %dL%d %dv12z\"/>", to_x, to_y, neck, to_y - 6);
}

/* Splits "buffer in the caller" into the name and a remark below it. */
static void draw_variable(FILE *out, const struct block *block) {
    const char *name = block->row->name ? block->row->name : "";
    const char *remark = strlen(name) > VARIABLE_CHARACTERS ? strchr(name, ' ') : NULL;
    int middle = block->y + BLOCK_HEIGHT / 2;
    int half = remark ? 24 : 17;
    draw_box(out, "pointer", MARGIN, middle - half, VARIABLE_WIDTH, 2 * half);
    draw_label(out, "name", MARGIN + 9, middle + (remark ? -3 : 5),
               remark ? text_intern_bytes(name, (size_t)(remark - name)) : name, VARIABLE_CHARACTERS);
    if (remark)
        draw_label(out, "origin", MARGIN + 9, middle + 15, remark + 1, VARIABLE_CHARACTERS + 4);
    int from = MARGIN + VARIABLE_WIDTH;
    draw_arrow(out, from, middle, from, block->x, middle, 1);
}

static void draw_slot(FILE *out, const struct block *block) {
    const struct block *holder = block->holder;
    int left = holder->x + 10;
    int width = holder->width - 20;
    int top = holder->y + BLOCK_HEIGHT + block->slot * SLOT_HEIGHT - 2;
    draw_box(out, "pointer", left, top, width, SLOT_HEIGHT - 8);
    draw_label(out, "name", left + 12, top + 19, block->row->name, SLOT_CHARACTERS);

    bool from_device = holder->side == SIDE_DEVICE;
    int from_x = from_device ? left : left + width;
    int from_y = top + SLOT_HEIGHT / 2 - 4;
    int to_y = block->y + BLOCK_HEIGHT / 2;
    bool leftward = block->side == SIDE_HOST || (block->side == SIDE_NEITHER && from_device);
    int bend = HOST_WIDTH + GUTTER_WIDTH / 2;
    if (block->side == SIDE_NEITHER)
        bend = from_device ? DEVICE_X + MARGIN : HOST_WIDTH - MARGIN;
    draw_arrow(out, from_x, from_y, bend, leftward ? block->x + block->width : block->x, to_y, leftward ? -1 : 1);
}

/* The same in words, for a tooltip and for a screen reader. */
static void describe(FILE *out, const struct picture_row *row) {
    markup_text(out, row->name);
    fprintf(out, ": %s%s. ", space_name(row->space), row->wrong ? " (wrong)" : "");
}

static void draw_row(FILE *out, const struct block *block) {
    fprintf(out, "<g class=\"%s%s\"><title>", block->side == SIDE_DEVICE ? "device" : "host",
            block->row->wrong ? " wrong" : "");
    describe(out, block->row);
    fputs("</title>", out);
    draw_block(out, block);
    if (block->holder)
        draw_slot(out, block);
    else
        draw_variable(out, block);
    fputs("</g>\n", out);
}

void html_picture(FILE *out, const struct finding *finding) {
    struct block blocks[FINDING_MOST_ROWS];
    int height = lay_out(blocks, finding);
    fprintf(out, "<figure><h4>Memory</h4><svg viewBox=\"0 0 %d %d\" role=\"img\" aria-label=\"", WIDTH, height);
    for (size_t i = 0; i < finding->row_count; i++)
        describe(out, &finding->picture[i]);
    fputs("\">\n<g class=\"host\">", out);
    draw_box(out, "side", 0, 0, HOST_WIDTH, height);
    draw_label(out, "heading", MARGIN, 27, "Host (CPU)", ORIGIN_CHARACTERS);
    fputs("</g><g class=\"device\">", out);
    draw_box(out, "side", DEVICE_X, 0, WIDTH - DEVICE_X, height);
    draw_label(out, "heading", DEVICE_X + MARGIN, 27, "Device (GPU)", ORIGIN_CHARACTERS);
    fputs("</g>\n", out);
    for (size_t i = 0; i < finding->row_count; i++)
        draw_row(out, &blocks[i]);
    fputs("</svg></figure>\n", out);
}

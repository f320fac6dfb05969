#include "src/cli/report/paths.h"

#include "src/base/text.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static void append_components(struct text *out, const char *path) {
    while (*(path += strspn(path, "/"))) {
        size_t length = strcspn(path, "/");
        const char *slash = out->length ? memrchr(out->data, '/', out->length) : NULL;
        bool goes_up = length == 2 && text_starts_with(path, "..");
        if (goes_up && slash && strcmp(slash, "/..") != 0) {
            out->length = (size_t)(slash - out->data);
            out->data[out->length] = '\0';
        } else if (length != 1 || *path != '.') {
            text_append(out, "/");
            text_append_bytes(out, path, length);
        }
        path += length;
    }
}

const char *paths_join(const char *directory, const char *path) {
    const char *start = directory && *path != '/' ? directory : path;
    struct text joined = {0};
    if (start != path)
        append_components(&joined, directory);
    append_components(&joined, path);
    bool absolute = *start == '/';
    const char *empty = absolute ? "/" : ".";
    const char *result = text_intern(joined.length ? joined.data + !absolute : empty);
    text_release(&joined);
    return result;
}

static const char *enclosing_repository(const char *folder) {
    for (;; folder = paths_join(folder, "..")) {
        if (access(paths_join(folder, ".git"), F_OK) == 0)
            return folder;
        if (strcmp(folder, "/") == 0)
            return NULL;
    }
}

const char *paths_source_root(const char *given) {
    char buffer[PATH_MAX];
    const char *here = text_intern(getcwd(buffer, sizeof buffer) ? buffer : "/");
    if (given)
        return paths_join(here, given);
    const char *repository = enclosing_repository(here);
    const char *workspace = getenv("GITHUB_WORKSPACE");
    return repository ? repository : paths_join(here, workspace ? workspace : "");
}

static const char *below(const char *root, const char *path) {
    size_t length = strcmp(root, "/") == 0 ? 0 : strlen(root);
    return strncmp(path, root, length) == 0 && path[length] == '/' && path[length + 1] ? path + length + 1 : NULL;
}

const char *paths_relative(const char *root, const char *path) {
    char real_root[PATH_MAX];
    char real_path[PATH_MAX];
    const char *relative = NULL;
    /* Code scanning cannot show a finding in a file that it reaches through a link. */
    if (*path == '/' && realpath(path, real_path) && realpath(root, real_root))
        relative = below(real_root, real_path);
    path = paths_join(NULL, path);
    relative = relative ? relative : below(root, path);
    return relative ? text_intern(relative) : path;
}

/* Source paths as a code host wants them: relative to the top of the repository. */
#ifndef PTRGUARD_CLI_REPORT_PATHS_H
#define PTRGUARD_CLI_REPORT_PATHS_H

/* Each result is interned. */

/* `path`, taken from `directory` if it is relative and that is not null, with no `.`, `..` or doubled slash. Pure. */
const char *paths_join(const char *directory, const char *path);

/* `given` made absolute if it is not null; else the nearest folder at or above the working directory that holds .git;
 * else $GITHUB_WORKSPACE; else the working directory. */
const char *paths_source_root(const char *given);

/* Relative to `root` if it is under it, with links resolved or not; else absolute. */
const char *paths_relative(const char *root, const char *path);

#endif

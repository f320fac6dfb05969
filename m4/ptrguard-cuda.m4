# PTRGUARD_FIRST_FOLDER(VARIABLE, FILE-PATTERN, FOLDERS)
# Sets VARIABLE to the first of FOLDERS that holds such a file, made absolute, or to nothing.
AC_DEFUN([PTRGUARD_FIRST_FOLDER], [
$1=
for ptrguard_folder in $3; do
    for ptrguard_file in "$ptrguard_folder"/$2; do
        AS_IF([test -z "$$1" && test -f "$ptrguard_file"], [$1=`cd "$ptrguard_folder" && pwd`])
    done
done
])

# PTRGUARD_INCLUDE(FOLDER)
# Adds to CUDA_CPPFLAGS. Naming /usr/include would reorder the compiler's own folders.
AC_DEFUN([PTRGUARD_INCLUDE], [
AS_CASE(["$1"], [/usr/include], [], [CUDA_CPPFLAGS="$CUDA_CPPFLAGS -isystem $1"])
])

# PTRGUARD_CUDA
# Finds the headers of CUDA 12 or later. Sets CUDA_ROOT, CUDA_INCLUDE_DIR, CUDA_CPPFLAGS and NVCC, which only the
# tests need.
AC_DEFUN([PTRGUARD_CUDA], [
AC_ARG_WITH([cuda],
    [AS_HELP_STRING([--with-cuda=DIR],
        [the CUDA toolkit (default: that of nvcc on PATH, then CUDA_HOME, /usr/local/cuda and /usr)])])
AC_ARG_VAR([NVCC], [the CUDA compiler, with which the end-to-end tests build their programs])
AS_CASE([$with_cuda],
    [no], [AC_MSG_ERROR([ptrguard cannot be built without CUDA's headers])],
    [yes|""], [
        with_cuda=
        ptrguard_roots="$CUDA_HOME /usr/local/cuda /usr"
        AS_IF([ptrguard_nvcc=`command -v "${NVCC:-nvcc}"`], [
            ptrguard_nvcc=`readlink -f "$ptrguard_nvcc"`
            ptrguard_roots="${ptrguard_nvcc%/bin/*} $ptrguard_roots"
        ])
    ],
    [ptrguard_roots=$with_cuda])

AC_MSG_CHECKING([for the headers of CUDA 12 or later])
CUDA_ROOT=
ptrguard_too_old=
for ptrguard_root in $ptrguard_roots; do
    PTRGUARD_FIRST_FOLDER([CUDA_INCLUDE_DIR], [cuda_runtime_api.h],
                          ["$ptrguard_root/include" "$ptrguard_root"/targets/x86_64-*/include])
    AS_IF([test -z "$CUDA_INCLUDE_DIR"], [continue])
    ptrguard_version=`$AWK '/^@%:@define CUDART_VERSION/ { print $NF + 0 }' "$CUDA_INCLUDE_DIR/cuda_runtime_api.h"`
    AS_IF([test "${ptrguard_version:-0}" -ge 12000], [CUDA_ROOT=`cd "$ptrguard_root" && pwd`; break])
    ptrguard_too_old="; those in $CUDA_INCLUDE_DIR are too old"
done
AS_IF([test -n "$CUDA_ROOT"], [
    AC_MSG_RESULT([$CUDA_INCLUDE_DIR])
    PTRGUARD_INCLUDE([$CUDA_INCLUDE_DIR])
    AC_PATH_PROG([NVCC], [nvcc], [], [$CUDA_ROOT/bin$PATH_SEPARATOR$PATH])
], [
    AC_MSG_RESULT([no])
    AS_IF([test -n "$with_cuda"],
          [AC_MSG_ERROR([--with-cuda: $with_cuda has no cuda_runtime_api.h of CUDA 12 or later$ptrguard_too_old])])
    PTRGUARD_MISSING([the headers of CUDA 12 or later (name the toolkit with --with-cuda=DIR$ptrguard_too_old)])
])
AC_SUBST([CUDA_ROOT])
AC_SUBST([CUDA_CPPFLAGS])
])

# PTRGUARD_CUPTI
# Finds the CUPTI that goes with that toolkit. Sets CUPTI_LIB_DIR and adds to CUDA_CPPFLAGS.
AC_DEFUN([PTRGUARD_CUPTI], [
AC_REQUIRE([PTRGUARD_CUDA])
AC_ARG_WITH([cupti],
    [AS_HELP_STRING([--with-cupti=DIR], [CUPTI (default: inside the toolkit, then the system's folders)])])
AS_CASE([$with_cupti],
    [no], [AC_MSG_ERROR([ptrguard cannot be built without CUPTI's headers])],
    [yes|""], [with_cupti= ptrguard_roots="${CUDA_ROOT:+$CUDA_ROOT/extras/CUPTI $CUDA_ROOT} /usr /usr/local"],
    [ptrguard_roots=$with_cupti])

AC_MSG_CHECKING([for CUPTI])
CUPTI_LIB_DIR=
for ptrguard_root in $ptrguard_roots; do
    PTRGUARD_FIRST_FOLDER([ptrguard_cupti_include], [cupti.h],
                          ["$ptrguard_root/include" "$ptrguard_root"/targets/x86_64-*/include])
    AS_IF([test -z "$ptrguard_cupti_include"], [continue])
    PTRGUARD_FIRST_FOLDER([CUPTI_LIB_DIR], [libcupti.so*],
                          ["$ptrguard_root"/targets/x86_64-*/lib "$ptrguard_root/lib64" "$ptrguard_root/lib" \
                           "$ptrguard_root/lib/x86_64-linux-gnu"])
    AS_IF([test -n "$CUPTI_LIB_DIR"], [break])
done
AS_IF([test -n "$CUPTI_LIB_DIR"], [
    AC_MSG_RESULT([$CUPTI_LIB_DIR])
    AS_IF([test "$ptrguard_cupti_include" != "$CUDA_INCLUDE_DIR"], [PTRGUARD_INCLUDE([$ptrguard_cupti_include])])
], [
    AC_MSG_RESULT([no])
    AS_IF([test -n "$with_cupti"],
          [AC_MSG_ERROR([--with-cupti: $with_cupti does not hold both cupti.h and libcupti.so])])
    PTRGUARD_MISSING([CUPTI, a part of the toolkit: cupti.h and libcupti.so (name its folder with --with-cupti=DIR)])
])
AC_SUBST([CUPTI_LIB_DIR])
])

# PTRGUARD_DEPENDENCY_PREFIX
# Adds --with-dependencies. Its flags are kept out of CPPFLAGS and LDFLAGS, so that libptrguard.so, which every
# preloaded process carries, gets no run path.
AC_DEFUN([PTRGUARD_DEPENDENCY_PREFIX], [
AC_ARG_WITH([dependencies],
    [AS_HELP_STRING([--with-dependencies=PREFIX],
        [also look for libraries under PREFIX (a conda environment, say), when building and at run time])])
DEPENDENCY_CPPFLAGS=
DEPENDENCY_LDFLAGS=
AS_IF([test -n "$with_dependencies"], [
    AS_IF([test ! -d "$with_dependencies/include"],
          [AC_MSG_ERROR([--with-dependencies: there is no folder $with_dependencies/include])])
    with_dependencies=`cd "$with_dependencies" && pwd`
    DEPENDENCY_CPPFLAGS="-isystem $with_dependencies/include"
    DEPENDENCY_LDFLAGS="-L$with_dependencies/lib -Wl,-rpath,$with_dependencies/lib"
])
AC_SUBST([DEPENDENCY_CPPFLAGS])
AC_SUBST([DEPENDENCY_LDFLAGS])
])

# PTRGUARD_FIND(HEADER, LIBRARY, FUNCTION, IF-FOUND, IF-NOT-FOUND)
# LIBRARY and FUNCTION are empty for a library that is all headers.
AC_DEFUN([PTRGUARD_FIND], [
ptrguard_saved_cppflags=$CPPFLAGS
ptrguard_saved_ldflags=$LDFLAGS
CPPFLAGS="$DEPENDENCY_CPPFLAGS $CPPFLAGS"
LDFLAGS="$DEPENDENCY_LDFLAGS $LDFLAGS"
AC_CHECK_HEADER([$1], [ptrguard_found=yes], [ptrguard_found=no], [
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
])
m4_ifnblank([$2], [AC_CHECK_LIB([$2], [$3], [:], [ptrguard_found=no])])
CPPFLAGS=$ptrguard_saved_cppflags
LDFLAGS=$ptrguard_saved_ldflags
AS_IF([test $ptrguard_found = yes], [$4], [$5])
])

# PTRGUARD_MISSING(WHAT)
# Adds a line to $ptrguard_missing, so that one run of configure names everything.
AC_DEFUN([PTRGUARD_MISSING], [ptrguard_missing="$ptrguard_missing
  $1"])

# PTRGUARD_REQUIRE(HEADER, LIBRARY, FUNCTION, DEBIAN-PACKAGE)
AC_DEFUN([PTRGUARD_REQUIRE], [
PTRGUARD_FIND([$1], [$2], [$3], [], [PTRGUARD_MISSING([m4_ifblank([$2], [$1], [lib$2]) (on Debian and Ubuntu: $4)])])
])

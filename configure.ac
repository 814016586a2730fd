AC_PREREQ([2.69])
AC_INIT([Lectern], [0.2.0], [], [lectern])
AC_CONFIG_SRCDIR([src/host/main.c])
AC_CONFIG_AUX_DIR([build-aux])
AC_CONFIG_MACRO_DIR([build-aux/m4])
AC_CONFIG_HEADERS([config.h])
AC_REQUIRE_AUX_FILE([tap-driver.sh])
AM_INIT_AUTOMAKE([foreign subdir-objects -Wall tar-ustar])
AM_SILENT_RULES([yes])

: "${CFLAGS=-O2}"
AC_PROG_CC
AC_MSG_CHECKING([for GCC 16 or Clang 20, or later])
AC_COMPILE_IFELSE([AC_LANG_SOURCE([[
#if defined __clang__ ? __clang_major__ < 20 : __GNUC__ < 16
#error too old
#endif
int found;]])], [AC_MSG_RESULT([yes])], [AC_MSG_RESULT([no])
  AC_MSG_ERROR([Lectern is written in C23, for GCC 16 or Clang 20, and $CC is older.
Name a newer one in CC. Debian has clang-22, and conda-forge has gcc.])])
AM_PROG_AR
LT_INIT([disable-static])
AC_CANONICAL_HOST
AM_CONDITIONAL([X86_64], [test "$host_cpu" = x86_64])
AC_CHECK_PROGS([SHA256], [sha256sum "shasum -a 256"])
AS_IF([test -z "$SHA256"], [AC_MSG_ERROR([this needs sha256sum or shasum])])

dnl Linux's own calls. src/bind/os/platform.c takes another way for each one that is not found.
AC_ARG_ENABLE([linux-calls],
  [AS_HELP_STRING([--disable-linux-calls], [build as for another system, to test that])])
AS_IF([test "$enable_linux_calls" != no], [
  users_CPPFLAGS=$CPPFLAGS
  CPPFLAGS="$CPPFLAGS -D_GNU_SOURCE"
  AC_CHECK_HEADERS([stdio_ext.h sys/prctl.h])
  AC_CHECK_FUNCS([sched_getaffinity])
  AC_CHECK_DECLS([MADV_DONTFORK, MADV_HUGEPAGE, MADV_POPULATE_WRITE], [], [], [[#include <sys/mman.h>]])
  CPPFLAGS=$users_CPPFLAGS
  AS_CASE([$host_os], [linux*], [AC_DEFINE([HAVE_PROC_SELF], [1], [Whether /proc/self is Linux's.])])])

dnl A symbol that is bound on first use would be bound again in every cell of a sweep.
AC_MSG_CHECKING([whether the linker takes -z now])
users_LDFLAGS=$LDFLAGS
LDFLAGS="$LDFLAGS -Wl,-z,now"
AC_LINK_IFELSE([AC_LANG_PROGRAM()],
  [AC_MSG_RESULT([yes]); AC_SUBST([BIND_NOW], [-Wl,-z,now])], [AC_MSG_RESULT([no])])
LDFLAGS=$users_LDFLAGS

m4_ifndef([PKG_CHECK_MODULES], [m4_fatal([install the package pkg-config, then run autoreconf again])])
PKG_PROG_PKG_CONFIG

dnl Every missing package is named at once, at the end.
missing=
AC_DEFUN([LECTERN_MISSING], [missing="$missing $1"])

PKG_CHECK_MODULES([LUA], [lua5.4], [],
  [PKG_CHECK_MODULES([LUA], [lua >= 5.4 lua < 5.5], [], [LECTERN_MISSING([liblua5.4-dev])])])
PKG_CHECK_MODULES([GSL], [gsl >= 2.5], [], [LECTERN_MISSING([libgsl-dev])])
PKG_CHECK_MODULES([SQLITE], [sqlite3 >= 3.31], [], [LECTERN_MISSING([libsqlite3-dev])])
PKG_CHECK_MODULES([ZLIB], [zlib], [], [LECTERN_MISSING([zlib1g-dev])])
PKG_CHECK_MODULES([READLINE], [readline >= 8], [], [LECTERN_MISSING([libreadline-dev])])
AC_CHECK_HEADER([Random123/philox.h], [], [LECTERN_MISSING([librandom123-dev])])
AC_CHECK_HEADER([csv.h], [AC_CHECK_LIB([csv], [csv_parse], [AC_SUBST([CSV_LIBS], [-lcsv])])])
AS_IF([test -z "$CSV_LIBS"], [LECTERN_MISSING([libcsv-dev])])
dnl LAPACK is not linked, but loaded when it is first needed.
AC_CHECK_HEADER([lapacke.h], [], [LECTERN_MISSING([liblapacke-dev])])
AC_SEARCH_LIBS([dlopen], [dl])
AC_ARG_VAR([LAPACKE_LIBRARY], [the name or path of the shared library that has LAPACKE])
AS_CASE([$host_os],
  [darwin*], [: "${LAPACKE_LIBRARY=`$PKG_CONFIG --variable=libdir openblas`/libopenblas.dylib}"],
  [: "${LAPACKE_LIBRARY=liblapacke.so.3}"])
AC_DEFINE_UNQUOTED([LAPACKE_LIBRARY], ["$LAPACKE_LIBRARY"], [What dlopen is given for LAPACK.])

dnl GNU libiconv's header renames its functions, so only a program that includes it tells what to link.
AC_MSG_CHECKING([for iconv])
users_LIBS=$LIBS
for ICONV_LIBS in "" -liconv missing; do
  LIBS="$ICONV_LIBS $users_LIBS"
  AC_LINK_IFELSE([AC_LANG_PROGRAM([[#include <iconv.h>]], [[iconv_close(iconv_open("", ""));]])], [break])
done
LIBS=$users_LIBS
AC_MSG_RESULT([${ICONV_LIBS:-in the C library}])
AS_IF([test "$ICONV_LIBS" = missing], [AC_MSG_ERROR([cannot link iconv; LDFLAGS must lead to libiconv])])
AC_SUBST([ICONV_LIBS])

AC_ARG_VAR([LUA], [the stock Lua 5.4 interpreter])
AC_PATH_PROGS([LUA], [lua5.4 lua-5.4 lua54 lua])
AC_DEFUN([LECTERN_LUA_MODULE], [
  AC_MSG_CHECKING([for the Lua module $1])
  AS_IF(["$LUA" -e 'assert(_VERSION == "Lua 5.4"); require "$1"' >/dev/null 2>&1],
    [AC_MSG_RESULT([yes])], [AC_MSG_RESULT([no]); $2])])
LECTERN_LUA_MODULE([string], [LECTERN_MISSING([lua5.4])])
LECTERN_LUA_MODULE([argparse], [LECTERN_MISSING([lua-argparse])])
LECTERN_LUA_MODULE([dkjson], [LECTERN_MISSING([lua-dkjson])])

AS_IF([test -n "$missing"], [
  names=`"$srcdir/build-aux/name-packages" $missing`
  AC_MSG_ERROR([install these packages:
$names])])

AC_PATH_PROG([GNUPLOT], [gnuplot])
AS_IF([test -z "$GNUPLOT"], [AC_MSG_WARN([figures will need gnuplot, whose Debian package is gnuplot-nox])])

dnl Only `make check` and `make bench` need these, and each says so if it is run without them.
missing=
PKG_CHECK_MODULES([CMOCKA], [cmocka], [], [LECTERN_MISSING([libcmocka-dev])])
LECTERN_LUA_MODULE([busted.runner], [LECTERN_MISSING([lua-busted])])
AC_SUBST([MISSING_FOR_CHECK], [$missing])
missing=
PKG_CHECK_MODULES([FANN], [fann], [], [LECTERN_MISSING([libfann-dev])])
AC_SUBST([MISSING_FOR_BENCH], [$missing])

AC_ARG_ENABLE([sanitizers],
  [AS_HELP_STRING([--enable-sanitizers], [build with AddressSanitizer and UBSan])])
AS_IF([test "$enable_sanitizers" = yes],
  [SANITIZERS="-fsanitize=address,undefined -fno-sanitize-recover=all -DSANITIZED"])
AC_SUBST([SANITIZERS])
AM_CONDITIONAL([SANITIZED], [test "$enable_sanitizers" = yes])

AC_ARG_VAR([EMULATOR], [what runs the tests of a build for another processor, such as qemu-aarch64])

dnl The program in a build tree finds its Lua files beside itself.
AC_CONFIG_COMMANDS([links], [
  test "$srcdir" = . || for folder in lua examples; do ln -sfn "$srcdir/$folder" "$folder"; done])
AC_CONFIG_FILES([Makefile])
AC_OUTPUT

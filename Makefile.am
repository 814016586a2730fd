ACLOCAL_AMFLAGS = -I build-aux/m4

AM_CPPFLAGS = -D_GNU_SOURCE -I$(srcdir)/src $(LUA_CFLAGS) $(GSL_CFLAGS) $(SQLITE_CFLAGS) \
	$(READLINE_CFLAGS)
# Without contraction, what a formula rounds to does not depend on the compiler's mood.
AM_CFLAGS = -std=c11 -Wall -Wextra -Wpedantic -Wshadow -Wstrict-prototypes -Wmissing-prototypes \
	-fvisibility=hidden -ffp-contract=off -fno-math-errno $(SANITIZERS)

## The kernels: one source, compiled for each precision and instruction set.

kernel_sources = src/kernel/draw.c src/kernel/one_output.c src/kernel/predict.c src/kernel/reflect.c \
	src/kernel/train.c src/kernel/variant.c
avx2 = -DKERNEL_AVX2 -mavx2 -mfma
avx512 = -DKERNEL_AVX512 -mfma -mavx512f -mavx512dq -mavx512vl -mavx512bw -mprefer-vector-width=512

kernels = libportable_single.la libportable_double.la
libportable_single_la_SOURCES = $(kernel_sources)
libportable_single_la_CPPFLAGS = $(AM_CPPFLAGS) -DKERNEL_SINGLE=1
libportable_double_la_SOURCES = $(kernel_sources)
libportable_double_la_CPPFLAGS = $(AM_CPPFLAGS) -DKERNEL_SINGLE=0
if X86_64
kernels += libavx2_single.la libavx2_double.la libavx512_single.la libavx512_double.la
libavx2_single_la_SOURCES = $(kernel_sources)
libavx2_single_la_CPPFLAGS = $(AM_CPPFLAGS) -DKERNEL_SINGLE=1 $(avx2)
libavx2_double_la_SOURCES = $(kernel_sources)
libavx2_double_la_CPPFLAGS = $(AM_CPPFLAGS) -DKERNEL_SINGLE=0 $(avx2)
libavx512_single_la_SOURCES = $(kernel_sources)
libavx512_single_la_CPPFLAGS = $(AM_CPPFLAGS) -DKERNEL_SINGLE=1 $(avx512)
libavx512_double_la_SOURCES = $(kernel_sources)
libavx512_double_la_CPPFLAGS = $(AM_CPPFLAGS) -DKERNEL_SINGLE=0 $(avx512)
endif

## The core, its Lua binding, the module and the program.

noinst_LTLIBRARIES = $(kernels) libcore.la libbind.la

libcore_la_SOURCES = src/kernel/dispatch.c \
	src/core/committee.c src/core/dataset.c src/core/host.c src/core/network.c src/core/number.c src/core/regression.c src/core/rho.c src/core/rng.c \
	src/core/run.c src/core/saad_solla.c src/core/scanner.c src/core/table.c src/core/teacher.c src/core/trainer.c
libcore_la_LIBADD = $(kernels) $(GSL_LIBS) $(CSV_LIBS) -lm

libbind_la_SOURCES = src/bind/check.c src/bind/database.c src/bind/dataset.c src/bind/file.c src/bind/module.c \
	src/bind/monitor.c src/bind/network.c src/bind/network_options.c src/bind/number.c src/bind/object.c \
	src/bind/points.c src/bind/process.c src/bind/rho.c src/bind/rng.c src/bind/run.c src/bind/system.c src/bind/table.c src/bind/teacher.c \
	src/bind/theory.c src/bind/trainer.c
libbind_la_LIBADD = libcore.la $(SQLITE_LIBS)

luadir = $(prefix)/share/lua/5.4
luaexecdir = $(prefix)/lib/lua/5.4/lectern
luaexec_LTLIBRARIES = core.la
core_la_SOURCES =
core_la_LIBADD = libbind.la
core_la_LDFLAGS = -module -avoid-version -shared

bin_PROGRAMS = lectern
lectern_SOURCES = src/host/interrupt.c src/host/main.c src/host/readline.c
lectern_LDADD = libbind.la $(LUA_LIBS) $(READLINE_LIBS)

ACLOCAL_AMFLAGS = -I build-aux/m4

AM_CPPFLAGS = -D_GNU_SOURCE -I$(srcdir)/src $(LUA_CFLAGS) $(GSL_CFLAGS) $(SQLITE_CFLAGS) $(ZLIB_CFLAGS) \
	$(READLINE_CFLAGS)
# Without contraction, what a formula rounds to does not depend on the compiler's mood.
AM_CFLAGS = -std=c23 -Wall -Wextra -Wpedantic -Wshadow -Wstrict-prototypes -Wmissing-prototypes \
	-fvisibility=hidden -ffp-contract=off -fno-math-errno $(SANITIZERS)

## The kernels: one source, compiled for each precision and instruction set.

kernel_sources = src/kernel/accumulate.c src/kernel/algebra.c src/kernel/backpropagate.c \
	src/kernel/compare.c src/kernel/curvature.c src/kernel/draw.c src/kernel/lanes.c src/kernel/one_output.c \
	src/kernel/predict.c src/kernel/product.c src/kernel/reflect.c src/kernel/slab.c src/kernel/step.c \
	src/kernel/train.c src/kernel/units.c src/kernel/variant.c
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

libcore_la_SOURCES = src/kernel/dispatch.c src/core/arithmetic.c src/core/array.c src/core/averages.c \
	src/core/batch.c src/core/binary.c src/core/classes.c src/core/columns.c src/core/committee.c \
	src/core/company.c src/core/crew.c src/core/curvature.c src/core/dataset.c src/core/decompose.c \
	src/core/evaluate.c src/core/explosion.c src/core/host.c src/core/input_scales.c src/core/inputs.c \
	src/core/jacobian.c src/core/job.c src/core/lanes.c src/core/lapack.c src/core/lbfgs.c src/core/lm.c \
	src/core/loss.c src/core/measure.c src/core/network.c src/core/objective.c src/core/optimizer.c \
	src/core/orthogonal.c src/core/points.c src/core/probe.c src/core/rate_schedule.c \
	src/core/regression.c src/core/rho.c src/core/rng.c src/core/saad_solla.c src/core/scout.c \
	src/core/sort.c src/core/source.c src/core/symmetric.c src/core/teacher.c src/core/text/date.c \
	src/core/text/digits.c src/core/text/number.c src/core/text/scanner.c src/core/text/table.c \
	src/core/text/writer.c src/core/threads.c src/core/trainer.c
libcore_la_LIBADD = $(kernels) $(GSL_LIBS) $(CSV_LIBS) -lm -lpthread

libbind_la_SOURCES = src/bind/array.c src/bind/check.c src/bind/columns.c src/bind/dataset.c \
	src/bind/decompose.c src/bind/filter.c src/bind/frame.c src/bind/inspection.c src/bind/job.c \
	src/bind/lists.c src/bind/matrix.c src/bind/module.c src/bind/monitor.c src/bind/network.c \
	src/bind/network_options.c src/bind/object.c src/bind/os/arena.c src/bind/os/database.c \
	src/bind/os/file.c src/bind/os/lock.c src/bind/os/observe.c src/bind/os/output.c src/bind/os/platform.c \
	src/bind/os/process.c src/bind/os/streams.c src/bind/os/system.c src/bind/points.c src/bind/remedy.c \
	src/bind/rho.c src/bind/rng.c src/bind/scouts.c src/bind/state.c src/bind/table.c src/bind/teacher.c \
	src/bind/theory.c src/bind/trainer.c src/bind/trainer_options.c src/bind/values.c
libbind_la_LIBADD = libcore.la $(SQLITE_LIBS) $(ZLIB_LIBS) $(ICONV_LIBS)

# A stored result is reused only by a Lectern with the same sources. The file changes only when they do.
source_digest.h: FORCE
	@line=$$(cd $(srcdir) && find src -name '*.[ch]' | LC_ALL=C sort | xargs cat | $(SHA256) | \
	  sed 's/\([0-9a-f]*\).*/#define SOURCE_DIGEST "\1"/'); \
	test "$$line" = "$$(cat $@ 2> /dev/null)" || echo "$$line" > $@
src/bind/module.lo: source_digest.h
FORCE:

luadir = $(prefix)/share/lua/5.4
luaexecdir = $(prefix)/lib/lua/5.4/lectern
luaexec_LTLIBRARIES = core.la
core_la_SOURCES =
core_la_LIBADD = libbind.la
core_la_LDFLAGS = -module -avoid-version -shared $(BIND_NOW)

bin_PROGRAMS = lectern
lectern_SOURCES = src/host/compiled.c src/host/exit.c src/host/interrupt.c src/host/main.c \
	src/host/program.c src/host/readline.c
lectern_LDFLAGS = $(BIND_NOW)
lectern_LDADD = libbind.la $(LUA_LIBS) $(READLINE_LIBS)

## The Lua half, the examples and the manual are installed as whole folders.

bashcompletiondir = $(datadir)/bash-completion/completions
dist_man_MANS = doc/lectern.1
nodist_doc_DATA = reference.md
dist_doc_DATA = README.md NEWS
EXTRA_DIST = bootstrap build-aux/compile-library.lua build-aux/install-packages build-aux/make-bundle \
	build-aux/name-packages build-aux/packages lectern-$(VERSION)-1.rockspec
CLEANFILES = source_digest.h reference.md $(EXTRA_PROGRAMS)

# By kind of file, since a build in the source tree leaves its products in the same folders.
dist-hook:
	cd $(srcdir) && find doc examples lua src tests -type f | \
	  grep -E '\.(1|bash|c|csv|db|db.shard.*|h|json|lua|md|npy|png|py|sh)$$' | \
	  tar cf - -T - | tar xf - -C $(abs_builddir)/$(distdir)

reference.md: lectern$(EXEEXT) $(srcdir)/lua/lectern/api
	$(AM_V_GEN)./lectern --reference > $@

# The program loads the library from these copies, which is quicker.
all-local: lectern$(EXEEXT)
	@$(MKDIR_P) compiled && cd $(srcdir) && $(abs_builddir)/lectern build-aux/compile-library.lua \
	  $(abs_builddir)/compiled $$(find lua -name '*.lua' ! -path '*/api/*')

clean-local:
	rm -rf compiled

# Each line that this prints has a file and the place where it belongs.
installed_files = cd $(srcdir) && { \
	find lua -name '*.lua' | sed 's|^lua\(.*\)|& $(luadir)\1|'; \
	find examples -name '*.lua' | sed 's|.*|& $(prefix)/share/lectern/&|'; \
	find doc -name '*.md' -o -name '*.png' | sed 's|.*|& $(docdir)/&|'; \
	echo src/host/completion.bash '$(bashcompletiondir)/lectern'; }

install-data-local:
	$(installed_files) | while read -r file place; do \
	  $(MKDIR_P) "$(DESTDIR)$${place%/*}" && $(INSTALL_DATA) "$$file" "$(DESTDIR)$$place" || exit; done
	$(MKDIR_P) '$(DESTDIR)$(prefix)/share/lectern/compiled'
	$(INSTALL_DATA) compiled/* '$(DESTDIR)$(prefix)/share/lectern/compiled'

install-exec-hook:
	rm -f '$(DESTDIR)$(luaexecdir)/core.la'

uninstall-local:
	$(installed_files) | while read -r file place; do rm -f "$(DESTDIR)$$place"; done
	rm -f '$(DESTDIR)$(luaexecdir)/core.so' '$(DESTDIR)$(prefix)/share/lectern/compiled'/lectern*

uninstall-hook:
	-find '$(DESTDIR)$(luadir)/lectern' '$(DESTDIR)$(luaexecdir)' '$(DESTDIR)$(prefix)/share/lectern' \
	  '$(DESTDIR)$(docdir)' -depth -type d -empty -delete

distclean-local:
	for link in lua examples; do test ! -h $$link || rm $$link; done

## make bundle

EXTRA_PROGRAMS = launcher
launcher_SOURCES = src/host/launcher.c src/host/program.c
launcher_LDFLAGS = -all-static
bundle_name = $(PACKAGE)-$(VERSION)-linux-$(host_cpu)
CLEANFILES += $(bundle_name).tar.gz

bundle: all launcher$(EXEEXT)
	@rm -rf $(bundle_name)
	@$(MAKE) $(AM_MAKEFLAGS) --silent install-strip DESTDIR=$(abs_builddir)/$(bundle_name) prefix= \
	  LIBTOOLFLAGS=--no-warnings > /dev/null
	@$(srcdir)/build-aux/make-bundle $(bundle_name) launcher$(EXEEXT) \
	  "$$($(CC) -print-file-name=$(LAPACKE_LIBRARY))" '$(LUA)'
	@tar --create --gzip --owner=0 --group=0 --file $(bundle_name).tar.gz $(bundle_name)
	@rm -r $(bundle_name)
	@echo 'The bundle is $(abs_builddir)/$(bundle_name).tar.gz. Unpack it anywhere, and run its bin/lectern.'

## make check

check_PROGRAMS = tests/c/kernels tests/c/random tests/c/text tests/c/starved
test_sources = tests/c/support.c
tests_c_kernels_SOURCES = tests/c/kernels.c tests/c/reference.c $(test_sources)
tests_c_kernels_LDADD = libcore.la $(CMOCKA_LIBS)
tests_c_random_SOURCES = tests/c/random.c $(test_sources)
tests_c_random_LDADD = libcore.la $(CMOCKA_LIBS)
tests_c_text_SOURCES = tests/c/text.c $(test_sources)
tests_c_text_LDADD = libcore.la $(CMOCKA_LIBS)
tests_c_starved_SOURCES = tests/c/starved.c
tests_c_starved_LDADD = libbind.la $(LUA_LIBS) $(CMOCKA_LIBS)

# These run whole protocols and fits, and are the slowest.
whole_specs = tests/spec/protocols.lua tests/spec/manual.lua tests/spec/fit.lua tests/spec/tables.lua \
	tests/spec/predictions.lua
# What these find depends on the kernel. To try another: LECTERN_KERNEL=avx2 make check-kernel
kernel_specs = tests/spec/together.lua tests/spec/theory.lua tests/spec/predict.lua tests/spec/data.lua \
	tests/spec/networks.lua tests/spec/released.lua tests/spec/rules.lua tests/spec/saving.lua \
	tests/spec/optimizers.lua tests/spec/li_peng.lua tests/spec/training.lua tests/spec/arrays.lua \
	tests/spec/divergence.lua tests/spec/distance.lua tests/spec/measures.lua tests/spec/losses.lua \
	tests/spec/minimizers.lua tests/spec/units.lua tests/spec/algebra.lua tests/spec/inspection.lua \
	tests/spec/proben1.lua tests/spec/structured_inputs.lua tests/spec/cross_validated.lua \
	tests/spec/marks.lua tests/spec/schedules.lua
# These never start the program anew, which would take it out of the emulator.
emulated_specs = tests/spec/together.lua tests/spec/networks.lua tests/spec/released.lua tests/spec/training.lua \
	tests/spec/losses.lua tests/spec/units.lua

# What these find depends on the operating system.
system_specs = tests/spec/resume.lua tests/spec/slurm.lua tests/spec/prompt.lua tests/spec/figures.lua \
	tests/spec/command.lua tests/spec/signals.lua tests/spec/outputs.lua tests/spec/reading.lua \
	tests/spec/digest.lua tests/spec/edits.lua tests/spec/inputs.lua tests/spec/queue.lua \
	tests/spec/views.lua tests/spec/store.lua tests/spec/sweeps.lua

# The slowest of each list come first, so that the cores finish together.
TESTS = $(whole_specs) tests/spec/hostile.lua $(kernel_specs) $(check_PROGRAMS) $(system_specs) \
	tests/spec/frames.lua tests/spec/help.lua tests/spec/structure.lua
TEST_EXTENSIONS = .lua
LOG_DRIVER = env AM_TAP_AWK='$(AWK)' $(SHELL) $(srcdir)/build-aux/tap-driver.sh
LUA_LOG_DRIVER = $(LOG_DRIVER)
# EMULATOR runs the programs of a build for another processor.
LOG_COMPILER = $(EMULATOR)
LUA_LOG_COMPILER = $(EMULATOR) ./lectern $(abs_srcdir)/tests/run.lua
if SANITIZED
# Stock Lua cannot load a module that was built with the sanitizers. The page on Lange and Männer
# takes long under them, and only repeats what protocols.lua runs. The same goes for the fits of
# public data, and the other fits in their file.
AM_LUA_LOG_FLAGS = --filter-out=^stock.Lua --filter-out=^the.page.doc/lange --filter-out=^public.data.is.fitted
endif
AM_TESTS_ENVIRONMENT = export CMOCKA_MESSAGE_OUTPUT=TAP LUA='$(LUA)' SANITIZERS='$(SANITIZERS)' \
	LECTERN_SOURCE='$(abs_srcdir)';

check-kernel:
	$(MAKE) $(AM_MAKEFLAGS) check TESTS='$(kernel_specs)'

# With two that also use threads and shared memory.
check-system:
	$(MAKE) $(AM_MAKEFLAGS) check TESTS='$(system_specs) tests/spec/together.lua tests/spec/minimizers.lua'

# What reaches the most C for its time. The sanitizers make the whole suite take a quarter of an hour.
memory_specs = tests/spec/store.lua tests/spec/signals.lua tests/spec/sweeps.lua tests/spec/outputs.lua \
	tests/spec/reading.lua tests/spec/frames.lua
check-memory:
	$(MAKE) $(AM_MAKEFLAGS) check TESTS='tests/spec/hostile.lua $(check_PROGRAMS) $(kernel_specs) $(memory_specs)'

# Unlike check, this does not make the reference manual, for which the program would have to run here.
# An emulator is too slow for the longest runs. It gets the same bits as the kernels that have had those.
check-emulated: lectern$(EXEEXT) test-packages
	$(MAKE) $(AM_MAKEFLAGS) check-TESTS TESTS='$(emulated_specs) tests/c/random tests/c/text' \
	  AM_LUA_LOG_FLAGS='--filter-out=when.it.overflows --filter-out=in.a.sweep,.with --filter-out=^a.sweep.whose'

check_DATA = test-packages
test-packages:
	@test -z '$(MISSING_FOR_CHECK)' || { echo 'Install these, then configure again:'; \
	  $(srcdir)/build-aux/name-packages $(MISSING_FOR_CHECK); exit 1; }

# The fuzzer needs clang, and is built only on request.
EXTRA_PROGRAMS += tests/fuzz/harness
tests_fuzz_harness_LDADD = libbind.la $(LUA_LIBS)
tests_fuzz_harness_LDFLAGS = -XCClinker -fsanitize=fuzzer

## make manual, and make pictures

manual: all
	./lectern $(srcdir)/tests/update-manual.lua

# The pictures that take whole protocols, and so some minutes. PROBEN1 is the folder with those files.
pictures: all
	./lectern lange-maenner --out pictures/lange-maenner
	cp pictures/lange-maenner/figure2.png $(srcdir)/doc/pictures
	for name in saad-solla double-descent grokking; do \
	  ./lectern $$name --out pictures/$$name && cp pictures/$$name/*.png $(srcdir)/doc/pictures/$$name.png || exit; done
	./lectern critical-size --out pictures/critical-size
	cp pictures/critical-size/critical.png $(srcdir)/doc/pictures/critical-size.png
	./lectern prechelt $(PROBEN1)/cancer1.dt $(PROBEN1)/card1.dt $(PROBEN1)/diabetes1.dt $(PROBEN1)/glass1.dt \
	  --out pictures/prechelt
	cp pictures/prechelt/*.png $(srcdir)/doc/pictures/prechelt.png

## make bench

EXTRA_PROGRAMS += tests/bench/fann
tests_bench_fann_LDADD = $(FANN_LIBS)
yardsticks = tests/bench/plain-single tests/bench/plain-double
if X86_64
yardsticks += tests/bench/plain-single-avx2 tests/bench/plain-double-avx2
endif
CLEANFILES += $(yardsticks)

$(yardsticks): $(srcdir)/tests/bench/plain.c $(srcdir)/tests/bench/timing.h
	$(AM_V_CCLD)$(MKDIR_P) tests/bench; \
	case $@ in *single*) real=float;; *) real=double;; esac; \
	case $@ in *avx2) machine='-march=x86-64-v3 -mtune=native';; *) machine=-march=native;; esac; \
	$(CC) -std=gnu23 -O3 $$machine -ffast-math -DREAL=$$real $(GSL_CFLAGS) -o $@ $(srcdir)/tests/bench/plain.c $(GSL_LIBS)

bench: all
	@test -z '$(MISSING_FOR_BENCH)' || { echo 'Install these, then configure again:'; \
	  $(srcdir)/build-aux/name-packages $(MISSING_FOR_BENCH); exit 1; }
	@$(MAKE) $(AM_MAKEFLAGS) tests/bench/fann$(EXEEXT) $(yardsticks)
	./lectern $(srcdir)/tests/bench/run.lua $(BENCH)

.PHONY: bench bundle check-emulated check-kernel check-memory check-system manual pictures test-packages

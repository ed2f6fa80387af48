# Sourced by tests/run: the linters. Each counts as one test. go vet needs an installed library,
# so it runs with the tests of the Go package.
# shellcheck shell=bash disable=SC2154

need_linters() {
    local tool
    for tool in clang-format clang-tidy doxygen shellcheck; do
        need "$tool" "$tool" --version
    done
    need golang-go command -v gofmt
}

# The project's files that pass the tests, which are find's.
sources() {
    find . \( -path './build*' -o -path './.*' \) -prune -o -type f \( "$@" \) -print
}

lint() {
    if quietly "$@"; then passed=$((passed + 1)); fi
}

# Each file gets a process of its own: the analyzer keeps pointers from one file to the next, and
# then now and again takes an ordinary call for va_copy. What it says of a clean file is dropped.
tidy() {
    # shellcheck disable=SC2016
    xargs -P "$(nproc)" -I {} sh -c 'said=$(clang-tidy --quiet "$@" 2>&1) || ! echo "$said"' - {} "$@"
}

# bridge.c includes a header that only cgo can write.
tidy_c() {
    python3 tests/distinct_commands.py <"$builds/lint/compile_commands.json" \
        >"$builds/lint/meson-private/compile_commands.json" || return
    sources -name '*.c' ! -path ./bindings/go/bridge.c | tidy -p "$builds/lint/meson-private"
}

tidy_cpp() {
    sources -name '*.cpp' | tidy -- -std=c++17 -I"$project/include" -I"$project/bindings/cpp/include"
}

go_is_formatted() {
    local differences
    differences=$(gofmt -d "$@") && [[ -z $differences ]] && return
    echo "$differences"
    return 1
}

document() {
    { cat doc/Doxyfile && echo "OUTPUT_DIRECTORY = \"$builds/doc\""; } | doxygen -
}

run_lint() {
    local c_files go_files python_source scripts
    mapfile -t c_files < <(sources -name '*.[ch]' -o -name '*.[ch]pp')
    mapfile -t go_files < <(sources -name '*.go')
    mapfile -t python_source < <(sources -name '*.py' ! -name 'test_*' ! -path './tests/cli/*' \
        ! -path './*/tests/*')
    mapfile -t scripts < <(sources -name '*.sh' -o -name run -o -name demo -o -name fit)
    lint clang-format --dry-run --Werror "${c_files[@]}"
    if configure lint; then lint tidy_c; fi
    lint tidy_cpp
    lint go_is_formatted "${go_files[@]}"
    lint ruff check --no-cache
    lint ruff format --no-cache --diff
    lint mypy --strict --cache-dir "$builds/mypy" "${python_source[@]}"
    lint shellcheck --external-sources "${scripts[@]}"
    lint document
}

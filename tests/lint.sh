# Sourced by tests/run: the linters. Each counts as one test.
# shellcheck shell=bash disable=SC2154

install_linters() {
    local tool
    for tool in clang-format clang-tidy doxygen mypy shellcheck git; do
        need "$tool" "$tool" --version
    done
    install_missing
    ruff --version >/dev/null 2>&1 || install_from_pypi "$1" ruff==0.17.8
}

# The project's files that match the patterns, committed or not.
sources() {
    git ls-files --cached --others --exclude-standard -- "$@" | xargs ls -d 2>/dev/null
}

lint() {
    if quietly "$@"; then passed=$((passed + 1)); fi
}

# Takes each source's flags from the release build; kernels are checked at every SIMD level.
tidy() {
    sources '*.c' | xargs -P "$(nproc)" -n 4 clang-tidy -p "$builds/release" --quiet
}

document() {
    { cat doc/Doxyfile && echo "OUTPUT_DIRECTORY = \"$builds/doc\""; } | doxygen -
}

run_lint() {
    local c_files python_tools scripts
    mapfile -t c_files < <(sources '*.c' '*.h')
    mapfile -t python_tools < <(sources '*.py' ':!:tests/cli' ':!:*/test_*.py')
    mapfile -t scripts < <(sources '*.sh' '*/run' examples/demo)
    lint clang-format --dry-run --Werror "${c_files[@]}"
    if configure release; then lint tidy; fi
    lint ruff check --no-cache
    lint ruff format --no-cache --diff
    lint mypy --strict --cache-dir "$builds/mypy" "${python_tools[@]}"
    lint shellcheck --external-sources "${scripts[@]}"
    lint document
}

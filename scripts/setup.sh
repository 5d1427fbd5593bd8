# shellcheck shell=bash
# What the other scripts share: source it. It moves to the project's root, and defines BUILD_DIR,
# install_missing and build_winnow.

cd "$(dirname "${BASH_SOURCE[0]}")/.." || exit 1
BUILD_DIR=${WINNOW_BUILD_DIR:-build}

fail() {
    echo "${0##*/}: $*" >&2
    exit 1
}

# A need is a command, a pkg-config library as NAME.pc, or a file by its whole path.
is_present() {
    case $1 in
    /*) [[ -e $1 ]] ;;
    *.pc) pkg-config --exists "${1%.pc}" 2>/dev/null ;;
    *) command -v "$1" >/dev/null ;;
    esac
}

# install_missing NEED=PACKAGE...: installs the Debian package of each need that is absent.
install_missing() {
    local pair answer missing=() as_root=()
    for pair in "$@"; do
        is_present "${pair%=*}" || missing+=("${pair#*=}")
    done
    ((${#missing[@]})) || return 0
    is_present apt-get || fail "install these first (the names are Debian's): ${missing[*]}"
    if ((EUID != 0)); then
        is_present sudo || fail "as root, run: apt-get install ${missing[*]}"
        as_root=(sudo)
    fi
    if [[ -t 0 ]]; then
        read -r -p "Install ${missing[*]} with apt-get? [Y/n] " answer || answer=n
        [[ ${answer:-y} == [Yy]* ]] || fail "cannot go on without ${missing[*]}"
    fi
    echo "Installing ${missing[*]}" >&2
    # One unreachable source fails the update, and the packages may come from another.
    "${as_root[@]}" apt-get update -qq >&2 || true
    "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
        apt-get install -qq -y --no-install-recommends "${missing[@]}" >&2 ||
        fail "apt-get could not install ${missing[*]}"
}

# build_winnow TARGET [CMAKE_OPTION...]: installs what the build needs, and builds TARGET (winnow, or all).
build_winnow() {
    local target=$1 generator=()
    shift
    install_missing cc=gcc /usr/include/stdio.h=libc6-dev cmake=cmake ninja=ninja-build pkg-config=pkg-config \
        libcjson.pc=libcjson-dev zlib.pc=zlib1g-dev liblzma.pc=liblzma-dev libzstd.pc=libzstd-dev \
        liblz4.pc=liblz4-dev libxxhash.pc=libxxhash-dev check.pc=check
    [[ -e $BUILD_DIR/CMakeCache.txt ]] || generator=(-G Ninja)
    cmake -S . -B "$BUILD_DIR" "${generator[@]}" "$@" >&2 || fail "CMake could not configure $BUILD_DIR"
    cmake --build "$BUILD_DIR" --target "$target" --parallel "$(nproc)" >&2 || fail "the build failed"
}

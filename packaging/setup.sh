# shellcheck shell=bash
# Sourced by the scripts that build, with `root` set to the checkout.

# shellcheck disable=SC2034 # Read by the scripts that source this.
build_packages=(g++ cmake ninja-build pkg-config ccache qt6-base-dev qt6-svg-dev qt6-qpa-plugins
    libgl-dev nlohmann-json3-dev libsimdjson-dev libzstd-dev zlib1g-dev libisal-dev libsqlite3-dev
    libarchive-dev libicu-dev libre2-dev libcli11-dev libfmt-dev catch2 fonts-dejavu-core)

as_root() {
    if ((EUID == 0)); then "$@"; else sudo "$@"; fi
}

# Installs those of its arguments that are missing, and says which.
install_packages() {
    local missing=() package status
    if ! command -v apt-get > /dev/null; then
        echo "This is not Debian or Ubuntu. If the build fails, install the equivalents of: $*" >&2
        return
    fi
    for package in "$@"; do
        status=$(dpkg-query -W -f='${Status}' "$package" 2> /dev/null || true)
        [[ $status == *"ok installed"* ]] || missing+=("$package")
    done
    ((${#missing[@]} > 0)) || return 0
    echo "Installing: ${missing[*]}" >&2
    as_root apt-get update -qq >&2 || true
    # Ubuntu 22.04 has Qt's SVG headers under another name.
    if ! apt-cache show qt6-svg-dev > /dev/null 2>&1; then
        missing=("${missing[@]/qt6-svg-dev/libqt6svg6-dev}")
    fi
    as_root env DEBIAN_FRONTEND=noninteractive \
        apt-get install -y -qq --no-install-recommends "${missing[@]}" >&2
}

# build PRESET [TARGET...], with all output on standard error.
build() {
    local preset=$1
    shift
    (
        cd "${root:?}" || exit
        [[ -f build/$preset/build.ninja ]] || cmake --preset "$preset"
        cmake --build --preset "$preset" --parallel "$(nproc)" ${1:+--target "$@"}
    ) >&2
}

# shellcheck shell=bash
# Installs what a step of .ci/run needs. Each function returns at once if its tools are there.

TARGET=$(realpath -m "${CARGO_TARGET_DIR:-target}")

fail() {
  echo "error: $*" >&2
  exit 1
}

# need_component rustfmt|clippy
need_component() {
  cargo "${1#rust}" --version &>/dev/null || rustup component add "$1"
}

# need_debian PACKAGE...
need_debian() {
  local sudo=()
  if (($(dpkg-query --show --showformat='${db:Status-Status}\n' "$@" 2>/dev/null | grep -cx installed) < $#)); then
    ((EUID == 0)) || sudo=(sudo)
    "${sudo[@]}" apt-get update --quiet
    "${sudo[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install --quiet --yes --no-install-recommends "$@"
  fi
}

# need_conda NAME PACKAGE...: installs them from conda-forge, and puts them first on PATH.
need_conda() {
  local prefix=$TARGET/ci-tools/$1
  shift
  if [[ $(cat "$prefix/.packages" 2>/dev/null) != "$*" ]]; then
    command -v micromamba >/dev/null || fail "this step needs micromamba, to install $*"
    rm -rf "$prefix"
    micromamba create --quiet --yes --prefix "$prefix" --channel conda-forge "$@"
    echo "$*" >"$prefix/.packages"
  fi
  export PATH=$prefix/bin:$PATH
}

need_book_tools() {
  need_conda book "mdbook=$(<book/mdbook-version)" lychee=0.23
}

# The release of Go that the workbook describes.
need_go() {
  need_conda go go-nocgo=1.26
  unset GOROOT
}

# Switches to the `rust-version` of Cargo.toml, with its own build folder and the cross targets.
need_oldest_rust() {
  local version=1.94.0
  need_conda rust "rust=$version" \
    "rust-std-aarch64-unknown-linux-gnu=$version" "rust-std-aarch64-apple-darwin=$version"
  export CARGO_TARGET_DIR=$TARGET/rust-$version
  # `just ci` starts under another cargo, which leaves its own path here.
  unset CARGO
  rustc --version
}

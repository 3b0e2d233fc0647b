# Sourced by the scripts that build for another system. Puts a Rust toolchain that can do so on
# PATH, from conda-forge, and makes the builds as cheap as they can be.
# shellcheck shell=bash
rust=1.96.0
target=$(realpath -m "${CARGO_TARGET_DIR:-target}")
toolchain=$target/rust-$rust

if [[ ! -e $toolchain/complete ]]; then
  if ! command -v micromamba >/dev/null; then
    echo "Install micromamba, which fetches Rust's libraries for Windows and macOS." >&2
    exit 1
  fi
  rm -rf "$toolchain"
  # Its dependencies are a C compiler, which the system has.
  micromamba create --quiet --yes --prefix "$toolchain" --channel conda-forge --no-deps \
    {rust,rust-src,rust-std-{x86_64-unknown-linux-gnu,x86_64-pc-windows-msvc,aarch64-apple-darwin}}="$rust"
  touch "$toolchain/complete"
fi
export PATH=$toolchain/bin:$PATH CARGO_PROFILE_DEV_OPT_LEVEL=0

# Builds go into this directory below target/, apart from those of the usual toolchain.
build_in() {
  export CARGO_TARGET_DIR=$target/$1 CARGO_BUILD_BUILD_DIR=$target/$1
}

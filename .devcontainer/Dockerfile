# The image exists for both x86-64 and aarch64, so Apple Silicon runs it without emulation.
FROM rust:1.95-trixie

RUN apt-get update \
    && apt-get install --yes --no-install-recommends gdb just less sudo \
    && rm -rf /var/lib/apt/lists/*
RUN rustup component add clippy rust-src rustfmt
# The home folder is open to all, because `docker run --user` may name any user id.
RUN useradd --create-home --shell /bin/bash learner \
    && chmod 777 /home/learner \
    && echo 'learner ALL=(ALL) NOPASSWD: ALL' > /etc/sudoers.d/learner

USER learner
# Every download and build goes in the home folder, so that one volume keeps them all.
ENV HOME=/home/learner CARGO_HOME=/home/learner/.cargo CARGO_TARGET_DIR=/home/learner/target
ENV PATH=$CARGO_HOME/bin:$PATH

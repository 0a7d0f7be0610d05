# The set-up that .ci/run and .ci/full share. Source it from the repository's root.

# Many tests start a Python process, and each would otherwise compile Stoker again.
unset PYTHONDONTWRITEBYTECODE

step() { printf '\n== %s (%d s in)\n' "$1" "$SECONDS"; }

step "System packages"
missing=()
for package in postgresql pgbouncer mariadb-server galera-4 galera-arbitrator-4 \
    chromium firefox-esr curl mmdebstrap iproute2; do
    dpkg -s "$package" >/dev/null 2>&1 || missing+=("$package")
done
if ((${#missing[@]})); then
    export DEBIAN_FRONTEND=noninteractive
    apt-get -qq update
    # The tests start servers of their own, so the packages must not start theirs.
    if [[ ! -e /usr/sbin/policy-rc.d ]]; then
        install -m 755 <(printf '#!/bin/sh\nexit 101\n') /usr/sbin/policy-rc.d
        trap 'rm /usr/sbin/policy-rc.d' EXIT
    fi
    apt-get -qq install -y --no-install-recommends "${missing[@]}" >/dev/null
    [[ -z $(trap -p EXIT) ]] || { rm /usr/sbin/policy-rc.d; trap - EXIT; }
fi

if [[ -d ../shared ]]; then
    STOKER_SHARED=$(realpath ../shared)
    export STOKER_SHARED
fi
temporal_folder=$(tools/install-temporal)
export PATH="$temporal_folder:$PATH:$PWD/.venv/bin" STOKER_NO_SKIPS=1

# Takes the names of optional services, as `lab up` does.
start_fresh_lab() {
    tools/lab/lab up
    tools/lab/heat down  # A Heat that outlives a reset has lost its user, and refuses new tokens.
    tools/lab/lab reset
    (($# == 0)) || tools/lab/lab up "$@"
    tools/lab/heat up
}

stop_lab() {
    tools/lab/heat down
    tools/lab/lab down
}

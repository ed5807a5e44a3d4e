#!/bin/sh
# A script written from the docs of release 1.0.0. Usage: script.sh PART
# Each part uses names of its own, so that the parts can run side by side.
# Worlds are small and finite, so that little is compiled.

# Print a command, its output and its exit status.
run() {
    echo "\$ $*"
    lifectl "$@"
    echo "status $?"
}

# The same, for output that is worded for people and may change.
status_of() {
    echo "\$ $*"
    lifectl "$@" >/dev/null
    echo "status $?"
}

# Every command that takes --id. Running these again must change nothing.
pet_writes() {
    printf 'lifespan = 500\nspecies.basic.energy = 0\n' >rules.toml
    run pet new rex --preset easy --rules rules.toml --id new --json
    run pet feed rex --id feed --no-wait
    run pet clean rex --id clean --timeout 2m --json
    run pet play rex --id play --json
    run pet sleep rex --id sleep --json
    run pet wait rex --id wait --json
    run pet new Zoë --tick 1h30m --id tick --json
    run pet pause Zoë --id pause --json
    run pet resume Zoë --id resume --json
    printf '# Care\npet new pip\nFEED\nlifectl pet clean pip\npet pause pip\nexit\nplay\n' >care
    run submit care --id file --timeout 2m --json
    printf 'feed\nplay\n' | run submit - --pet pip --id stdin --json
}

world_writes() {
    run life new soup --size 64x48 --topology torus --rule HighLife --random 20% --seed 1 \
        --id soup --json
    run life step soup -n 2^6 --id step --timeout 4m --json
    printf 'x = 3, y = 1\n3o!\n' >blinker.rle
    run life new blinker blinker.rle --size 8x8 --topology bounded --seed 2 --id blinker --json
    run life step blinker --until-stable --id stable --json
    printf 'life new lively --size 32x32 --seed 3 --reseed\nlife step lively -n 1e2\n' >steps
    printf 'life new gun gosper-gun --size 64x64 --seed 4\nlife step gun\n' >>steps
    run submit steps --id steps --json
}

# In a home with no step workers, so that the step is always cancelled before it advances.
cancel_writes() {
    run life cancel soup --home other --id cancel --json
    run down --home other --json
}

pets() {
    pet_writes
    run outcome feed --json
    run pet hint rex --json
    run pet show rex --at 2 --json
    LIFECTL_PET=rex status_of pet show --at 2999-03-01T09:30 --style naive
    run pet rules --preset companion
    printf 'feed\nexit\n' | run pet run rex --input manual --json
    printf 'clean\nexit\n' | status_of pet run rex --input auto --tick 1h --style pretty
    printf 'play\n' | run pet run rex --input file --file - --json
    run pet run --input preloaded --tick 0 --json
    run log rex --json
    run log pip --commands --json
    run tail rex --from 3 --no-follow --json
    run replay rex --from 2 --to 4 --speed 1000 --json
    run fork rex young --at 3 --json
    status_of delete young --yes
    run pet list --json
    run pet feed puff --id dead --json
    run pet clean rex --id feed --json
    run pet show nobody --json
}

worlds() {
    world_writes
    run life show soup --gen 10 --json
    run life show blinker --plain
    status_of life export soup --output soup.rle --gen 20
    cat soup.rle
    status_of life export soup -o soup.gif --from-gen 4 --every 20
    head -c 6 soup.gif && echo
    run life run - --size 16x16 --seed 5 -n 50 --until-stable --threads 1 -o run.cells --json \
        <blinker.rle
    cat run.cells
    run replay soup --every 32 --json
    run replay soup --last --json
    run fork soup early --gen 5 --json
    run log blinker --json
    run life list --json
    run life patterns --json
    run life cancel soup --id idle --json
    run life new bad --size 0x --json
    status_of life watch soup </dev/null
    status_of life run glider --watch </dev/null
}

# After the other parts.
service() {
    run replay --verify --json
    run backup store.backup --json
    run restore store.backup --home other --json
    status_of restore - --home other <store.backup
    run --home other up --workers 0 --json
    run life step soup --home other --id late --timeout 500ms --json
    cancel_writes
    lifectl status --json >status.json
    url=$(sed 's/.*"url": *"\([^"]*\)".*/\1/' status.json)
    scratch=$(sed 's/.*"scratch_url": *"\([^"]*\)".*/\1/' status.json)
    run pet show rex --url "$url" --scratch-url "$scratch" --json
    run pet feed rex --url "unix://$PWD/no.sock" --json
    status_of worker -n 9999
    status_of demo --help
    status_of --version
}

"$1"

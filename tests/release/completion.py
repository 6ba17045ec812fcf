"""Asks a real shell for completions: completion.py GPUMODEL bash|zsh|fish."""

import subprocess
import tempfile

from command import ROOT, Command, finish

# Each is given the folder of the completions and a line, and prints what it would offer.
BASH = """
. "$0/gpumodel.bash"
read -ra COMP_WORDS <<<"${1/=/ = }"
[[ $1 != *' ' ]] || COMP_WORDS+=('')
COMP_CWORD=$((${#COMP_WORDS[@]} - 1)) default=1
compopt() { default=0; }
_gpumodel
[ ${#COMPREPLY[@]} = 0 ] && [ $default = 1 ] && compgen -f "${COMP_WORDS[COMP_CWORD]}"
echo "${COMPREPLY[@]}"
"""
# Zsh completes only at a terminal, so one is typed into, and its compadd is listened to.
# It may neither ask before a long list nor put off its exit.
ZSH = r"""
zmodload zsh/zpty
found=$HOME/found
: >$found
cat >$HOME/setup <<END
fpath=(${(q)0} \$fpath); autoload compinit; compinit -u -d $HOME/dump
compadd() {
    local -a hits
    [[ " \$* " == *" -"[OAD]" "* ]] || builtin compadd -O hits "\$@"
    print -l -- \$hits >>$found
    builtin compadd "\$@"
}
unsetopt auto_list
finish() { zle complete-word; kill -KILL \$\$ }
zle -N finish; bindkey '^I' finish
END
zpty shell zsh -fi
zpty -w shell ". $HOME/setup"
zpty -w shell 'echo $((6*7))ready'
zpty -r shell text '*42ready*'
zpty -w -n shell "$1"$'\t'
while zpty -r shell text; do :; done
cat $found
"""
FISH = "source $argv[1]/gpumodel.fish; complete -C $argv[2] | string split -f1 \\t"
SHELLS = {"bash": ["bash", "-c", BASH], "zsh": ["zsh", "-fc", ZSH], "fish": ["fish", "-c", FISH]}

CASES = {
    "gpumodel ana": {"analyze"},
    "gpumodel help ro": {"roofline"},
    "gpumodel occupancy --device h100-": {"h100-sxm", "h100-pcie", "h100-nvl"},
    "gpumodel sweep --device=sm_12": {"sm_120", "sm_121"},
    "gpumodel devices rtx-509": {"rtx-5090"},
    "gpumodel analyze --cache ": {"cold", "warm"},
    "gpumodel banks --op ldmatrix.": {"ldmatrix.x1", "ldmatrix.x2", "ldmatrix.x4"},
    "gpumodel analyze --exact meson_o": {"meson_options.txt"},
    "gpumodel inspect --launches meson_o": {"meson_options.txt"},
    "gpumodel occupancy --block meson_o": set(),
}


def offers(gpumodel: Command, home: str, line: str) -> set[str]:
    done = subprocess.run(
        [*SHELLS[gpumodel.option], str(gpumodel.path.parent / "describe"), line],
        cwd=ROOT,
        env={"HOME": home, "PATH": f"{gpumodel.path.parent}:{gpumodel.environment['PATH']}"},
        stdout=subprocess.PIPE,
        text=True,
        timeout=120,
    )
    return {word.split("=")[-1] for word in done.stdout.split()}


def main() -> None:
    gpumodel = Command()
    cases = dict(CASES)
    for name, flags in gpumodel.flags().items():
        cases[f"gpumodel {name} --"] = {flag for flag in flags if flag.startswith("--")}
    problems = []
    with tempfile.TemporaryDirectory() as home:
        for line, expected in cases.items():
            found = offers(gpumodel, home, line)
            if found != expected:
                problems.append(f"'{line}' offers {sorted(found)}, not {sorted(expected)}")
    finish(problems)


if __name__ == "__main__":
    main()

"""The arguments of `dlnet-cfg completion`."""

from dlnet_cfg.cli.arguments.parser import Parser


def configure(parser: Parser) -> None:
    parser.add_argument("shell", choices=("bash", "zsh", "fish"), metavar="SHELL", help="bash, zsh or fish")
    parser.epilog = "Save it where your shell looks (for zsh, in a folder of $fpath), and again after an upgrade."
    parser.examples = (
        "completion bash > ~/.local/share/bash-completion/completions/dlnet-cfg",
        "completion zsh > ~/.zfunc/_dlnet-cfg",
        "completion fish > ~/.config/fish/completions/dlnet-cfg.fish",
    )

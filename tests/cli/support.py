from dlnet_cfg.cli import arguments


def _every(parser):
    yield parser.prog.removeprefix("dlnet-cfg").strip(), parser
    for command in parser.commands.values():
        yield from _every(command)


# By the words that choose each: "", "lint", "lab up".
PARSERS = dict(_every(arguments.build()))

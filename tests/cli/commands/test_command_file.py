import pytest

from lifecore.errors import BadInput
from lifectl.commands.command_file import CommandFileParser


def test_a_line_s_files_are_found_from_the_command_file_s_folder(tmp_path):
    (tmp_path / "line.rle").write_text("4o!")
    commands, _ = CommandFileParser(tmp_path, None).read(b"life new w line.rle", "file")
    assert commands[1].read_file(commands[1].fields["pattern"], 100) == b"4o!"
    for name, words in (("elsewhere/line.rle", "cannot be read"), ("-", "cannot read stdin")):
        with pytest.raises(BadInput, match=words):
            commands[1].read_file(name, 100)

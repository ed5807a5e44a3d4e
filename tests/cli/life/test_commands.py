"""What the commands that use the service refuse before they reach it."""

import pytest


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("new a/b", "cannot be a name"),
        ("new w --size 0x5", "--size must be"),
        ("new w --size 1000000x1000000", "too large"),
        ("new w --rule B3/S29", "unknown rule"),
        ("new w glider --size 2x2", "glider: The pattern does not fit"),
        ("new w acron", 'Did you mean "acorn"?'),
        ("new w --timeout soon", "--timeout must be"),
        ("step w -n many", "-n must be"),
        ("step w --timeout soon", "--timeout must be"),
        ("cancel a/b", "cannot be a name"),
        ("show a/b", "cannot be a name"),
        ("show w --gen x", "--gen must be"),
        ("show w --plain --json", "not both"),
        ("export w", "--output"),
        ("export w -o w.txt", "names no format"),
        ("export w -o nowhere/w.rle", "cannot be written"),
        ("export w -o w.png --every 2", "frames of a GIF"),
        ("export w -o w.gif --every 0", "1 or more"),
        ("export w -o w.gif --from-gen 9 --gen 3", "Swap them"),
        ("watch w", "needs a terminal"),
    ],
)
def test_bad_input_does_not_even_start_the_service(life, line, message):
    assert message in life(*line.split(), status=2).err

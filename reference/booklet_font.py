"""Makes the booklet's font: Latin, kana and JIS level 1 kanji from Noto Sans CJK JP. Needs fonttools.

python reference/booklet_font.py /path/to/NotoSansCJK-Regular.ttc
"""

import sys
from pathlib import Path

from fontTools import subset

OUTPUT = Path(__file__).parent.parent / "crates/report/assets/NotoSansCJKjp-subset.otf"


def jis_rows(rows: list[int]) -> str:
    pairs = (bytes([0xA0 + row, 0xA0 + cell]) for row in rows for cell in range(1, 95))
    return "".join(pair.decode("euc_jp", errors="ignore") for pair in pairs)


def main() -> None:
    subset.main(
        [
            sys.argv[1],
            "--font-number=0",
            "--unicodes=20-7e,a0-17f,2013-2026",
            f"--text={jis_rows([1, 3, 4, 5, *range(16, 48)])}",
            "--layout-features=",
            "--no-hinting",
            "--notdef-outline",
            "--name-IDs=*",
            f"--output-file={OUTPUT}",
        ]
    )


if __name__ == "__main__":
    main()

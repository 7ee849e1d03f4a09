"""How often a small file's encoding is mistaken, by the number of its non-ASCII words."""

import random
import tempfile
from pathlib import Path

from fourfold.inputs.files.source import Source
from fourfold.inputs.files.text import choose_encodings
from fourfold.language import speaking

JAPANESE = (
    "陽性 陰性 正解 スコア 予測 東京 大阪 男 女 悪性 良性 あり なし 施設 年齢 患者 判定 再発 "
    "生存 死亡 ｽｺｱ ﾃｽﾄ 髙橋 内科"
)
WESTERN = (
    "récidive décédé négatif Größe Zürich café Málaga niño São résultat männlich bösartig âge "
    "hôpital œdème µg/l Genève Köln précoce año Århus früh côté sévère"
)
KINDS = {
    "UTF-8": f"{JAPANESE} {WESTERN}",
    "CP932": JAPANESE,
    "EUC-JP": JAPANESE.replace("髙", "高"),  # which it lacks
    "Windows-1252": WESTERN,
}
FILES = 200


def misread(path: Path, encoding: str, count: int) -> int:
    rng, source, wrong = random.Random(count), Source(path.name, path), 0
    for _ in range(FILES):
        words = rng.sample(KINDS[encoding].split(), count)
        rows = [f"{i % 2},{rng.random():.3f},{words[i % count]}\n" for i in range(12)]
        text = "".join(["label,score,site\n", *rows])
        path.write_bytes(text.encode(encoding))
        chosen = choose_encodings([source], None)[source]
        wrong += path.read_bytes().decode(chosen, "replace") != text
    return wrong


if __name__ == "__main__":
    print("| File | Language | 1 word | 2 words | 3 words | 5 words |\n|---|---|---|---|---|---|")
    with tempfile.TemporaryDirectory() as folder:
        for encoding in KINDS:
            for lang in ("en", "ja"):
                with speaking(lang):
                    counts = [misread(Path(folder, "a.csv"), encoding, n) for n in (1, 2, 3, 5)]
                print(f"| {encoding} | {lang} | {' | '.join(map(str, counts))} |")

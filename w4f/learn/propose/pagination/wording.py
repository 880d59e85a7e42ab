"""What the links of a pager say, in the languages of most of the web."""

from __future__ import annotations

import re

_NEXT = (
    r"next|forward|load more|show more|weiter|nächste|vor|vorwärts|suivante?s?|suiv|siguientes?|sig|següent"
    r"|próxim[ao]s?|seguinte|successiv[aeio]|avanti|volgende|nästa|neste|næste|seuraava|następn[aey]|dalej|další"
    r"|ďalšia|következő|următoarea|înainte|sljedeća|sledeća|naslednja|kitas|nākamā|järgmine|sonraki|ileri|selanjutnya"
    r"|berikutnya|seterusnya|tiếp(?: theo)?|sau|далее|дальше|след|следующ(?:ая|ие|ий)|впер[её]д|туда|наступна|далі"
    r"|следваща|напред|επόμεν[ηο]|التالي|التالية|بعدی|بعد|הבא|ถัดไป|अगला|পরবর্তী|次(?:の?ページ|の\d+件)?[へに]?"
    r"|[下后後]一?[页頁]|다음"
)
_OLDER = (
    r"older|earlier|ältere|oudere|äldre|eldre|ældre|starsze|starší|plus anciens|antigu[ao]s|antig[ao]s|meno recenti"
    r"|過去の投稿|古い投稿|较早的?文章|較舊的?文章"
)
_NEWER = (
    r"newer|neuere|nieuwere|nyare|nyere|nowsze|novější|plus récents|más recientes|mais recentes|più recenti"
    r"|新しい投稿|较新的?文章|較新的?文章"
)
_PAGE = (
    "page|posts|entries|results|articles|items|products|seite|beiträge|página|pagina|entradas|postagens|articoli"
    "|strona|stránka|sivu|sida|side|oldal|sayfa|halaman|trang|страница|сторінка|σελίδα|صفحه|الصفحة|หน้า|페이지"
)


def _phrase(direction: str) -> re.Pattern[str]:
    """A pattern for the whole text of a link, such as `Next 20 results »`."""
    return re.compile(rf"(?i)\W*(?:go to )?(?:the )?(?:(?:{_PAGE}) ?)?(?:{direction})(?: \d+)?(?: ?(?:{_PAGE}))?\W*")


NEXT_PHRASE = _phrase(f"{_NEXT}|{_OLDER}")
NEWER_PHRASE = _phrase(_NEWER)
NEXT_WORD = re.compile(rf"(?i)\W*(?:{_NEXT}|{_OLDER}|more)\b")
OLDER_WORD = re.compile(rf"(?i)\b(?:{_OLDER})\b")
MORE = re.compile(r"(?i)\W*(?:see |view )?more\W*")
OTHER_END = re.compile(
    r"(?i)\b(?:last|first|prev|previous|letzte|derni[eè]re?|[úu]ltim[ao]|последняя|конец)\b|最後|[尾末]页"
)
OTHER_UNIT = re.compile(r"(?i)\b(?:post|article|story|topic|thread|product|image|photo|month|week|day|year|chapter)\b")
ARROWS = frozenset("›>→❯▶►▸〉⟩＞⇒➔") | {"->"}
DOUBLE_ARROWS = frozenset({"»", ">>", "››", "≫", ">>>", "＞＞"})

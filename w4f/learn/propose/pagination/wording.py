"""What the links of a pager say, in the languages of most of the web."""

from __future__ import annotations

import re

_NEXT = (
    r"next|forward|weiter|nächsten?|vor|vorwärts|suivante?s?|suiv|siguientes?|sig|següent"
    r"|próxim[ao]s?|seguinte|successiv[aeio]|avanti|volgende|nästa|neste|næste|seuraava|następn[aey]|dalej|další"
    r"|ďalšia|következő|următoarea|înainte|sljedeća|sledeća|naslednja|kitas|nākamā|järgmine|sonraki|ileri|selanjutnya"
    r"|berikutnya|seterusnya|tiếp(?: theo)?|sau|далее|дальше|след|следующ(?:ая|ие|ий)|впер[её]д|туда|наступна|далі"
    r"|следваща|напред|επόμεν[ηο]|التالي|التالية|بعدی|بعد|הבא|ถัดไป|अगला|পরবর্তী"
    r"|次(?:の?ページ|の ?\d+ ?件|の(?:検索)?結果)?(?:[へに](?:進む)?|を表示|を見る)?"
    r"|[下后後]一?[页頁]|다음|seuraavat|volgend|prossim[ao]|následující|nasledujúca|naprej|dalje|tovább"
    r"|urm[aă]to(?:r|are)|lanjut|susunod|tālāk|edasi|toliau|hurrengoa"
)
_LOAD_MORE = (
    r"(?:load|show) more|mehr (?:laden|anzeigen)|weitere laden|(?:charger|afficher|voir) plus(?: de)?"
    r"|(?:cargar|mostrar) más|(?:carregar|mostrar) mais|(?:carica|mostra) altr[io]|meer (?:laden|tonen)|toon meer"
    r"|(?:visa|ladda) fler|vis flere|pokaż więcej|načíst další|daha fazla(?: göster| yükle)?"
    r"|(?:показать|загрузить) ещ[её]|показати ще|もっと見る|さらに表示|加[载載]更多|더 ?보기|xem thêm"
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
    "page|posts|entries|results|articles|items|products|stories|comments|reviews|seite|beiträge|ergebnisse|résultats"
    "|página|pagina|entradas|resultados|postagens|articoli|risultati|strana|stran"
    "|strona|stránka|sivu|sida|side|oldal|sayfa|halaman|trang|страница|сторінка|σελίδα|صفحه|الصفحة|หน้า|페이지"
)


def _phrase(direction: str) -> re.Pattern[str]:
    """A pattern for the whole text of a link, such as `Next 20 results »`. After a count, any word may follow."""
    verb, unit = "(?:(?:go to|view|show|see|zur) )?(?:the )?", f"(?:{_PAGE})"
    return re.compile(rf"(?i)\W*{verb}(?:{unit} ?)?(?:{direction})(?: \d+(?: \w+)?| ?{unit})?\W*")


NEXT_PHRASE = _phrase(f"{_NEXT}|{_OLDER}")
LOAD_MORE = _phrase(_LOAD_MORE)
NEWER_PHRASE = _phrase(_NEWER)
NEXT_WORD = re.compile(rf"(?i)\W*(?:{_NEXT}|{_OLDER}|{_LOAD_MORE}|more)\b")
PAGE_WORD = f"(?:{_PAGE}|pages|seiten|страницы)"
LAST_OF_ALL = re.compile(r"(?i)(?<![\d.,/])(\d+) ?(?:of|von|de|di|sur|van|av|z|из|/) ?\1(?![\d.,/]?\d)")
OLDER_WORD = re.compile(rf"(?i)\b(?:{_OLDER})\b")
MORE = re.compile(r"(?i)\W*(?:see |view )?more\W*")
OTHER_END = re.compile(
    r"(?i)\b(?:last|first|prev|previous|letzte|derni[eè]re?|[úu]ltim[ao]|последняя|конец)\b|最後|[尾末]页"
)
OTHER_UNIT = re.compile(r"(?i)\b(?:post|article|story|topic|thread|product|image|photo|month|week|day|year|chapter)\b")
# Icon fonts draw an arrow for its name.
_LIGATURES = {"chevron_right", "navigate_next", "keyboard_arrow_right", "arrow_forward", "arrow_forward_ios"}
ARROWS = frozenset("›>→❯▶►▸▹▷〉⟩＞⇒➔➜➝⟶") | {"->", "-->"} | _LIGATURES
DOUBLE_ARROWS = frozenset({"»", ">>", "››", "≫", ">>>", "＞＞"})

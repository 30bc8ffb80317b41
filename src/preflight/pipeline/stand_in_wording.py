"""What pages say when they stand in for others. The patterns are for lower case, with no accents or punctuation."""

import re


def _any(*patterns: str) -> re.Pattern[str]:
    return re.compile("|".join(f"(?:{each})" for each in patterns))


# A town has a bus service and a building site too, so those words count only with no other noun before them.
_SITE = (
    r"(?:web ?site|web ?page|(?:^|(?<=the )|(?<=this )|(?<=our )|(?<=your ))"
    r"(?:site|page|portal|server|system|service|domain|account|app|application))"
)
_NOW = r"(?:(?:currently|temporarily|presently|briefly|now) )*"
_UPKEEP = r"(?:(?:some|a|scheduled|planned|routine|essential|emergency|urgent|system|site|website) )*maintenance"
_DOWN = (
    rf"{_NOW}(?:(?:(?:down|offline|unavailable) (?:for|due to)|under|undergoing|in) {_UPKEEP}(?: mode)?"
    r"|down|offline|unavailable|not available|being (?:updated|upgraded)|under construction|suspended|parked|for sale)"
)
_WEB = r"(?:web ?site|webseite|internetseite|homepage|seite|site|sitio|sito|pagina|portal|portale|strona|serwis)"

# A sentence which says that this very site is down, and is so now.
OUTAGE = _any(
    rf"\b{_SITE} (?:is |s |has been )?{_DOWN}\b",
    rf"\b(?:web ?site|site) is {_NOW}closed for {_UPKEEP}",
    rf"\bwe (?:are|re) {_NOW}(?:(?:down for|offline for|performing|doing|undergoing) {_UPKEEP}\b(?! (?:on|of|to|at|in) "
    rf"(?!the moment|(?:our|the|this) {_SITE}))|(?:updating|upgrading) (?:our|the) {_SITE})",
    r"\bunavailable for scheduled maintenance\b|\berror establishing a database connection\b",
    r"\b(?:checking|verifying) (?:your browser|if the site connection|(?:that )?you are (?:a )?human)",
    r"\b(?:verify|confirm) (?:that )?you (?:are|re) (?:a human|human|not a robot)|\bjavascript and cookies to continue",
    r"\bthe requested url was rejected\b|\bincapsula incident id\b",
    rf"\b{_WEB}\b.{{0,40}}\b(?:wartungsmodus|gewartet|wartungsarbeiten|nicht (?:erreichbar|verfugbar))",
    rf"\b{_WEB}(?: \w+){{0,4}} (?:en (?:cours de )?maintenance|indisponible|en mantenimiento|fuera de servicio"
    r"|no (?:esta )?disponible|in manutenzione|non (?:e )?disponibile|em manutencao|indisponivel|in onderhoud"
    r"|niet (?:beschikbaar|bereikbaar)|niedostepn[ay])\b",
    r"\b(?:webbplatsen|hjemmesiden|nettstedet|siden|sidan)\b.{0,30}\b(?:underhall|vedligeholdelse|vedlikehold)",
    r"\bсаит\b.{0,30}(?:недоступен|обслуживании|технические работы)",
    r"(?:网站|網站|系统|系統)(?:正在)?(?:维护|維護|升级)中?|(?:サイト|ただいま|只今|現在).{0,6}メンテナンス",
)

# A whole title or heading that only a stand-in has.
STAND_IN_LABEL = _any(
    # Those two may be a town's news, of buses or of land.
    r"(?!.*service (?:is |has been )?suspended|site for sale)"
    rf"(?:(?:the|this|our) )?(?:{_SITE} (?:is |has been )?|we (?:are|re) ){_DOWN}",
    rf"{_NOW}(?:down|offline|unavailable) for {_UPKEEP}|maintenance mode(?: is on)?",
    r"temporarily (?:unavailable|offline)",
    r"(?:(?:we|i) (?:will|ll) )?be (?:right back|back (?:soon|shortly|in a (?:moment|bit|few minutes)))",
    r"(?:error )?(?:50[0234] )?(?:service (?:temporarily )?unavailable|bad gateway|gateway time ?out"
    r"|internal server error)|error establishing a database connection|web server is down",
    r"just a moment|one moment please|checking your browser.*|are you a (?:robot|human)|human verification"
    r"|pardon our interruption|making sure you re not a bot|(?:sorry )?you have been blocked|request rejected"
    r"|(?:vercel )?security checkpoint|ddos guard|bandwidth limit exceeded",
    r"welcome to nginx|apache2 \w+ default page|iis windows server|default web site page|future home of something.*"
    r"|(?:this )?(?:domain|website|hosting|account) (?:has )?expired|web server s default page",
    r"wartungsmodus|wir sind (?:gleich|bald|in kurze) (?:wieder (?:da|fur sie da|online)|zuruck)|nur einen moment"
    r"|(?:vorubergehend|derzeit) nicht (?:erreichbar|verfugbar)",
    r"mode maintenance|(?:nous serons )?(?:bientot de retour|de retour bientot)|nous revenons (?:bientot|vite)"
    r"|un instant|compte suspendu|service (?:temporairement |momentanement )?indisponible",
    r"modo (?:de )?(?:mantenimiento|manutencao)|(?:volvemos|volveremos) (?:pronto|enseguida)|un momento"
    r"|cuenta suspendida|(?:voltamos|voltaremos) (?:ja|logo|em breve)|torniamo (?:subito|presto)",
    r"onderhoudsmodus|we zijn zo terug|przerwa techniczna",
    r"メンテナンス中|维护中|維護中|(?:서비스|시스템|사이트) 점검 ?(?:중|중입니다)",
    rf"{_WEB}(?: web)? (?:en maintenance|en mantenimiento|in manutenzione|em manutencao|in onderhoud)",
)

# One that a real page may have too, so that the rest of the page decides.
DOUBTFUL_LABEL = _any(
    rf"(?:under |undergoing |closed for )?{_UPKEEP}(?: in progress| page| notice)?|offline|unavailable",
    r"under construction|(?:coming|launching|back) soon|access denied|attention required|(?:403 )?forbidden|it works",
    r"wartung(?:sarbeiten)?|im aufbau|maintenance en cours|en (?:maintenance|construction|construccion)|proximamente",
    r"(?:estamos )?(?:en |in |em )?(?:mantenimiento|manutenzione|manutencao|onderhoud)|in costruzione|em construcao",
    r"underhall|vedligeholdelse|vedlikehold|prace (?:techniczne|serwisowe)|технические работы|техническое обслуживание",
)

COME_BACK = _any(
    r"\b(?:(?:be|are|re) (?:right )?back|back (?:online|soon|shortly)|(?:check|come) back|try again|stay tuned)\b",
    r"\b(?:spater (?:noch|erneut|wieder)|(?:bald|gleich|kurze) wieder|reessayer|revenez|revenir|de retour|mas tarde"
    r"|volve(?:re)?mos|vuelva|piu tardi|torn(?:eremo|iamo)|mais tarde|volta(?:re)?mos|later (?:opnieuw|terug|nog)"
    r"|(?:zo|snel) (?:weer )?terug|pozniej|senare|senere|позже)\b",
)

APOLOGY = _any(
    r"\b(?:sorry|apologi[sz]e|apologies|patience|inconvenience|verstandnis|geduld|entschuldig\w+|excuse[rsz]"
    r"|comprehension|disculp\w+|molestias|paciencia|disagio|scusiamo|desculp\w+|przepraszamy|извинения)\b"
)

# It tells of an outage at another time.
NOT_NOW = _any(
    r"\b(?:will|may|might) (?:not be (?:available|accessible)|undergo|go (?:down|offline)|take place"
    r"|be (?:\w+ )?(?:down|unavailable|offline|closed|undergoing|performing|carried out|affected))\b",
    r"\b(?:was|were) (?:down|unavailable|offline)\b|\bis (?:scheduled|planned) (?:for|on|to)\b",
    r"\bnicht (?:erreichbar|verfugbar) sein\b|\bsera (?:\w+ )?(?:indisponible|inaccessible|en maintenance)",
    r"\b(?:no estara disponible|estara (?:en|em|fuera|indisponivel)|non sara|sara in manutenzione|ficara)\b",
    r"\bzal\b.{0,60}\bniet\b|будет недоступен|予定|将于",
)

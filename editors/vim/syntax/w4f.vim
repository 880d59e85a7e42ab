" Colours for .w4f specs, in Vim and Neovim. Of two matches that begin at one place, the later wins.

if exists("b:current_syntax")
  finish
endif

syntax match w4fMark     /\v-\>|[=!][=~]|[=#|?*+^!<>]/
syntax match w4fNumber   /\v<\d+%(\.\d+)?/
syntax match w4fClass    /\v\.@1<!<\u\w*/
syntax match w4fConstant /\v\.@1<!<(true|false|null|auto|GET|POST)>/
syntax match w4fType     /\v\.@1<!<(str|int|float|Decimal|Money|date|datetime|timedelta|bool|Url|File|Link|list|dict|tuple|None)>/
syntax match w4fRoot     /\v<(html|xml|pcdata)>/
syntax match w4fKeyword  /\c\v\.@1<!<(call|PATTERN|WHERE|AND|OR|NOT|FOLLOW|LOGIN|WITH|UNTIL\s+END|LIMIT)>/
syntax match w4fOperator /\v\.@1<!<(match|split|replace|plain|json|expand|ago|prop|js|map|lower|upper|unique|flatten|join)>/
syntax match w4fValue    /\v\.@1<=(txt|visible|restOfLine|lines|raw|src|comments|markdown)>/
syntax match w4fCall     /\v<(css|tag|xpath|parent|next|prev|after|cell|until|jsonld|schema|getAttr|getImage|numberOf|getUrl|click|env)\ze\s*\(/
syntax match w4fSection  /\c\v\.@1<!<(EXTRACTION_RULES|RETRIEVAL_RULES|XML_MAPPING|OPTIONS)>/
syntax match w4fField    /\v%(%(^|[{;(#,])\s*)@20<=<\k+\ze\s*%(:|\=[=~]@!)/
syntax match w4fClause   /\v<(URL|METHOD|PARAM|JSON|HEADER|BASIC|SUBMIT|WAIT|CLICK|SCROLL|EXPECT)\ze\s*:/
syntax match w4fString   /\v"%([^"\\]|\\.)*"?|'%([^'\\]|\\.)*'?/
syntax region w4fRegex   start=+/+ skip=+\v\\.|\[\^?\]?%(\\.|[^]\\])*\]+ end=+/\l*+
syntax match w4fComment  +//.*+ contains=@Spell
syntax sync minlines=50

highlight default link w4fMark     Operator
highlight default link w4fNumber   Number
highlight default link w4fClass    Type
highlight default link w4fConstant Constant
highlight default link w4fType     Type
highlight default link w4fRoot     Special
highlight default link w4fKeyword  Keyword
highlight default link w4fOperator Keyword
highlight default link w4fValue    Function
highlight default link w4fCall     Function
highlight default link w4fSection  PreProc
highlight default link w4fField    Identifier
highlight default link w4fClause   Keyword
highlight default link w4fString   String
highlight default link w4fRegex    Special
highlight default link w4fComment  Comment

let b:current_syntax = "w4f"

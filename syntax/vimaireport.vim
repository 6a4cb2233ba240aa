" Lists: health, history, info and keys.

if exists('b:current_syntax')
  finish
endif
let b:current_syntax = 'vimaireport'

syntax match vimaiReportOk /^OK\>/
syntax match vimaiReportWarn /^WARN\>/
syntax match vimaiReportError /^ERROR\>/
syntax match vimaiReportDim /^INFO\>\|^\d\{4}-\d\d-\d\d \d\d:\d\d/
syntax match vimaiReportName /^- \zs\a\+:/

highlight default link vimaiReportOk MoreMsg
highlight default link vimaiReportWarn WarningMsg
highlight default link vimaiReportError ErrorMsg
highlight default link vimaiReportDim Comment
highlight default link vimaiReportName Identifier

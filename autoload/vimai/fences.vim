" Highlighting for fenced code, loaded for each language when an answer first uses it.

" An answer picks from this list only: some files in syntax/ are programs, not languages.
let s:LANGUAGES = split('asm awk c clojure cmake cpp cs css dart diff dockerfile dosini elixir '
      \ .. 'erlang fish go graphql haskell html java javascript javascriptreact json julia kotlin '
      \ .. 'lisp lua make nginx nix ocaml perl php proto ps1 python r ruby rust scala scheme scss '
      \ .. 'sh sql swift terraform tex toml typescript typescriptreact vim xml yaml zig zsh')
let s:ALIASES = {'bash': 'sh', 'shell': 'sh', 'console': 'sh', 'c++': 'cpp', 'c#': 'cs',
      \ 'csharp': 'cs', 'golang': 'go', 'ini': 'dosini', 'js': 'javascript',
      \ 'jsx': 'javascriptreact', 'makefile': 'make', 'patch': 'diff', 'powershell': 'ps1',
      \ 'py': 'python', 'rb': 'ruby', 'rs': 'rust', 'ts': 'typescript', 'tsx': 'typescriptreact',
      \ 'viml': 'vim', 'vimscript': 'vim', 'yml': 'yaml'}
let s:OPENING = '\v^\s*%(`{3,}|\~{3,})\s*\zs[[:alnum:]+#]+'

let s:seen = {}

function! vimai#fences#reset(buffer, lines) abort
  let s:seen = {}
  call vimai#fences#scan(a:buffer, a:lines + [''])
endfunction

" The last line is left for the next time, since it may not be whole.
function! vimai#fences#scan(buffer, lines) abort
  let at = len(a:lines) > 1 ? match(a:lines, s:OPENING) : -1
  while at >= 0 && at < len(a:lines) - 1
    let name = tolower(matchstr(a:lines[at], s:OPENING))
    let language = get(s:ALIASES, name, name)
    if index(s:LANGUAGES, language) >= 0 && !has_key(s:seen, language)
      let s:seen[language] = 1
      " The text is drawn first.
      call timer_start(1, function('s:load', [a:buffer]))
    endif
    let at = match(a:lines, s:OPENING, at + 1)
  endwhile
endfunction

function! s:load(buffer, _) abort
  for window in win_findbuf(a:buffer)[:0]
    call win_execute(window, 'call vimai#fences#define()')
  endfor
endfunction

" In the answer buffer: define the regions that its syntax still lacks.
function! vimai#fences#define() abort
  if get(b:, 'current_syntax', '') !=# 'vimai'
    return
  endif
  for language in filter(keys(s:seen), 'index(b:vimai_fences, v:val) < 0')
    call add(b:vimai_fences, language)
    unlet! b:current_syntax
    let keywords = &l:iskeyword
    execute printf('silent! syntax include @vimai_%s syntax/%s.vim', language, language)
    let [b:current_syntax, &l:iskeyword] = ['vimai', keywords]
    let names = [language] + keys(filter(copy(s:ALIASES), 'v:val ==# language'))
    call vimai#fences#region('vimaiCode_' .. language,
          \ '\c\s*\%(' .. join(names, '\|') .. '\)\%(\s.*\)\=', 'contains=@vimai_' .. language)
    call vimai#fences#sync()
  endfor
endfunction

" A fence that an answer leaves open ends where vimai's own lines start.
function! vimai#fences#region(name, info, arguments) abort
  let marks = vimai#transcript#marks()
  execute printf('syntax region %s matchgroup=vimaiFence start=/^\s*\z(`\{3,}\|\~\{3,}\)%s$/'
        \ .. ' end=/^\s*\z1[`~]*\s*$/ end=/^\ze\V\%%(%s\|%s\)/ keepend %s',
        \ a:name, a:info, marks.question, marks.error, a:arguments)
endfunction

" Fences cannot be told from inside, so parsing starts at the turn's question. An included syntax
" brings rules of its own, which this replaces.
function! vimai#fences#sync() abort
  syntax sync clear
  execute printf('syntax sync match vimaiSync grouphere NONE /^\V%s/',
        \ vimai#transcript#marks().question)
endfunction

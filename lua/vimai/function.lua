-- The function at a place, for the languages that only Neovim has a parser for.
local M = {}

-- Grammars share no names, but they name things alike.
local function is(node, words)
  local kind = node:type()
  if kind:find('call') or kind:find('invocation') or not node:parent() then
    return false
  end
  local name = kind:gsub('_definition$', ''):gsub('_declaration$', ''):gsub('_item$', '')
  return vim.list_contains(words, name)
end

local FUNCTIONS = { 'function', 'method', 'constructor', 'procedure', 'subroutine', 'func', 'fun' }
local CLASSES = { 'class', 'struct', 'interface', 'object', 'module', 'trait', 'impl' }

function M.around(buffer, line, column, or_class)
  local ok, parser = pcall(vim.treesitter.get_parser, buffer)
  if not (ok and parser) then
    return {}
  end
  local text = vim.api.nvim_buf_get_lines(buffer, line - 1, line, false)[1] or ''
  local row, col = line - 1, math.max(column, text:find('%S') or 1) - 1
  local leaf = parser:parse()[1]:root():named_descendant_for_range(row, col, row, col)
  for _, words in ipairs({ FUNCTIONS, or_class == 1 and CLASSES or nil }) do
    local node = leaf
    while node and not is(node, words) do
      node = node:parent()
    end
    if node then
      local first, _, last, end_col = node:range()
      return { first + 1, end_col == 0 and last or last + 1 }
    end
  end
  return {}
end

return M

-- A session in Neovim, which writes what it saw to seen.json. It uses nothing that Neovim 0.7 lacks.
local seen = {}
local encoding

local function wait(condition)
  assert(vim.wait(60000, condition, 10), "the server did not answer")
end

local function ask(method, more)
  local params = vim.tbl_extend("force", vim.lsp.util.make_position_params(0, encoding), more or {})
  local _, answer = next(vim.lsp.buf_request_sync(0, "textDocument/" .. method, params, 60000))
  assert(not answer.error, vim.inspect(answer.error))
  return answer.result
end

local function press(keys)
  vim.api.nvim_feedkeys(vim.api.nvim_replace_termcodes(keys, true, false, true), "xt", false)
end

local function session()
  -- Old versions claim to move files, but fail at a folder.
  local capabilities = vim.lsp.protocol.make_client_capabilities()
  capabilities.workspace.workspaceEdit.resourceOperations = { "create" }
  local client = vim.lsp.start_client({
    capabilities = capabilities,
    handlers = { ["window/showMessage"] = function(_, told) seen.message = told.message end },
    cmd = { vim.env.PYTHON, "-m", "w4f.cli", "lsp" },
    root_dir = vim.fn.getcwd(),
    flags = { debounce_text_changes = 0 },
  })
  vim.lsp.buf_attach_client(0, client)
  wait(function() return vim.lsp.get_client_by_id(client).initialized end)
  encoding = vim.lsp.get_client_by_id(client).offset_encoding

  press('Goprice: Decimal=css("p:not(.😀)").txxt;<Esc>ddkP')
  wait(function() return #vim.diagnostic.get(0) == 1 and vim.diagnostic.get(0)[1].message:find("txxt") end)
  local fault = vim.diagnostic.get(0)[1]
  seen.marked = vim.fn.getline(fault.lnum + 1):sub(fault.col + 1, fault.end_col)

  local line = vim.lsp.util.make_range_params(0, encoding).range
  local fixes = ask("codeAction", { range = line, context = { diagnostics = {} } })
  vim.lsp.util.apply_workspace_edit(fixes[1].edit, encoding)
  wait(function() return #vim.diagnostic.get(0) == 0 end)

  local all = { start = { line = 0, character = 0 }, ["end"] = { line = 99, character = 0 } }
  seen.hints = vim.tbl_map(function(hint) return hint.label end, ask("inlayHint", { range = all }))
  seen.hover = ask("hover").contents.value

  press("gg/Tea<CR>")
  vim.lsp.util.apply_workspace_edit(ask("rename", { newName = "Product" }), encoding)
  vim.lsp.util.apply_text_edits(ask("formatting", { options = { tabSize = 2, insertSpaces = true } }), 1, encoding)
  vim.cmd("buffer 1 | write")
  vim.lsp.stop_client(client)
  wait(function() return vim.lsp.client_is_stopped(client) end)
end

local _, failure = pcall(session)
seen.failure = failure
vim.fn.writefile({ vim.fn.json_encode(seen) }, "seen.json")
vim.cmd("qall!")

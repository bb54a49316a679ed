local check = require("check")
local path = require("tcm.path")

---A text of the checkout /a-1 as it would be in /b%1.
local function moved(text) return path.with_root(path.without_root(text, "/a-1"), "/b%1") end

return {
  ["a root is replaced wherever it is a whole path"] = function()
    check.equal(moved("/a-1"), "/b%1")
    check.equal(moved("/a-1/bin:/a-1:/usr"), "/b%1/bin:/b%1:/usr")
    check.equal(moved('--in=/a-1\0file:///a-1/x.js "/a-1" /a-1\r\n'), '--in=/b%1\0file:///b%1/x.js "/b%1" /b%1\r\n')
  end,

  ["a path that only begins or ends like the root is another"] = function()
    for _, other in ipairs { "/a-12", "/a-1.old/x", "/a-1 copy/x", "/a-1é", "/srv/a-1/x", "/é/a-1", "./a-1", "/a1" } do
      check.equal(moved(other), other)
    end
  end,
}

---@meta tcm.host.trace
-- The log that the probe writes in a run's folder.

---@alias Found "missing"|"file"|"folder"|"link"|"other"

---A record about a process. What the process does until its next mark is this one's span.
---@class Mark
---@field what "fork"|"spawn"|"exec"|"failed"|"start"|"watch"|"command"|"begin"|"end"
---@field pid integer
---@field parent integer 0 if it does not say
---@field text string a program, a command or a section

---What some spans did to a path. Uses after the run had made it are left out.
---@class Touch
---@field path string
---@field bits integer of the spans that touched it
---@field looked? Found what a look-up found
---@field link_ctime? integer if that was a link
---@field listing? integer what `listing` gives now, if only the run has changed the folder
---@field stat? true
---@field read? true
---@field loaded? true by a module loader
---@field source? true read by a transformer
---@field manifest? true read by Node, to resolve modules
---@field inode? integer of the file that was used
---@field ctime? integer
---@field digest? integer of that file, if it was young or the run went on to change it
---@field young? true it had changed within the same tick of the clock
---@field stream? true it was a pipe or a device
---@field unstable? true two uses found different things
---@field before? Found what the first write found
---@field output? true written by a span that counts
---@field own? true nothing of what was there remains
---@field moved? true a folder that the run found was renamed
---@field fields? string[] of a package.json: the details that the program asked for
---@field verify_only? true another dependency stands for it, so it is only checked for changes during the run

---@class TraceLog
local Log = {}

---@return Mark[]
function Log:marks() end

---@param spans table<integer, integer> bits by a mark's index (0: outside all); no bits: only its writes; nil: nothing
---@return Touch[]
---@return string[] facts each "<topic> <subject>"
function Log:fold(spans) end

---Whether, by the last fold, the run made this path or a folder above it.
---@param path string
---@return boolean
function Log:made(path) end

function Log:close() end

---@class tcm.host.trace
local trace = {}

---@param folder string
---@return true? made
---@return string? message
function trace.create(folder) end

---Grows with each record; -1 if the log has overflowed or is gone.
---@param folder string
---@return integer
function trace.size(folder) end

---@param folder string
---@return TraceLog
---@return integer size
function trace.read(folder) end

---@param path string
---@param follow? boolean links
---@return Found
---@return integer ctime
---@return integer inode
function trace.examine(path, follow) end

---Of a file's mode and content.
---@param path string
---@return integer
function trace.digest(path) end

---A sum over a folder's names.
---@param path string
---@return integer
function trace.listing(path) end

---For a static or Go program, how it is handed to the follower: `SHELL -c SCRIPT PATH ARGUMENT0 ARGUMENT1…`.
---@param path string
---@return string? shell
---@return string? script
function trace.follower(path) end

---Whether a program gets a user, a group or capabilities of its own.
---@param path string
---@return boolean
function trace.is_privileged(path) end

---The hash by which the probe names a host.
---@param name string
---@return integer
function trace.name_hash(name) end

return trace

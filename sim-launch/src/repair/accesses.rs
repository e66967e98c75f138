//! Rewrites a scalar access so that it does not go through the DCache.

use sim_compile::edit::Splice;

use super::patch::Patch;
use super::site::{Access, Site};

const STAGING: &str = "stagingBuf";

const STORE_PAST: &str = "\
// Writes only these bytes. A store through the DCache would write its whole line back.
template <typename T, typename U>
__aicore__ inline void StorePastDCache(__gm__ T* address, U value)
{
    T element = static_cast<T>(value);
    if constexpr (sizeof(T) == 1) {
        @WriteGmByPassDCache(reinterpret_cast<__gm__ uint8_t*>(address), *reinterpret_cast<uint8_t*>(&element));
    } else if constexpr (sizeof(T) == 2) {
        @WriteGmByPassDCache(reinterpret_cast<__gm__ uint16_t*>(address), *reinterpret_cast<uint16_t*>(&element));
    } else if constexpr (sizeof(T) == 4) {
        @WriteGmByPassDCache(reinterpret_cast<__gm__ uint32_t*>(address), *reinterpret_cast<uint32_t*>(&element));
    } else {
        static_assert(sizeof(T) == 8);
        @WriteGmByPassDCache(reinterpret_cast<__gm__ uint64_t*>(address), *reinterpret_cast<uint64_t*>(&element));
    }
}";

const LOAD_PAST: &str = "\
// Reads GM itself. A load through the DCache could find an old copy.
template <typename T>
__aicore__ inline T LoadPastDCache(__gm__ T* address)
{
    uint64_t bits;
    if constexpr (sizeof(T) == 1) {
        bits = @ReadGmByPassDCache(reinterpret_cast<__gm__ uint8_t*>(address));
    } else if constexpr (sizeof(T) == 2) {
        bits = @ReadGmByPassDCache(reinterpret_cast<__gm__ uint16_t*>(address));
    } else if constexpr (sizeof(T) == 4) {
        bits = @ReadGmByPassDCache(reinterpret_cast<__gm__ uint32_t*>(address));
    } else {
        bits = @ReadGmByPassDCache(reinterpret_cast<__gm__ uint64_t*>(address));
    }
    return *reinterpret_cast<T*>(&bits);
}";

const STORE_BY_DMA: &str = "\
// Writes only these bytes. A store through the DCache would write its whole line back.
template <typename T, typename U>
__aicore__ inline void StoreByDma(__gm__ T* address, U value, @TBuf<@TPosition::VECCALC>& staging)
{
    @GlobalTensor<T> target;
    target.SetGlobalBuffer(address, 1);
    @LocalTensor<T> local = staging.Get<T>();
    local.SetValue(0, static_cast<T>(value));
    @PipeBarrier<PIPE_ALL>();
    @DataCopyPad(target, local, @DataCopyExtParams{1, sizeof(T), 0, 0, 0});
    @PipeBarrier<PIPE_ALL>();
}";

const ADD_BY_DMA: &str = "\
// Adds in one step. Between a load and a store, another core could add too.
template <typename T, typename U>
__aicore__ inline void AddByDma(__gm__ T* address, U value, @TBuf<@TPosition::VECCALC>& staging)
{
    @GlobalTensor<T> target;
    target.SetGlobalBuffer(address, 1);
    @LocalTensor<T> local = staging.Get<T>();
    local.SetValue(0, static_cast<T>(value));
    @PipeBarrier<PIPE_ALL>();
    @SetAtomicAdd<T>();
    @DataCopyPad(target, local, @DataCopyExtParams{1, sizeof(T), 0, 0, 0});
    @SetAtomicNone();
    @PipeBarrier<PIPE_ALL>();
}";

impl Site {
    pub fn bypass_store(&self, patch: &Patch) -> Option<Vec<Splice>> {
        let store = self.store()?;
        let (api, Access { address, value, .. }) = (self.api, &store);
        let (call, helper) = match store.integer_type() {
            Some(integer) => (format!("{api}WriteGmByPassDCache<{integer}>"), None),
            None => ("StorePastDCache".to_owned(), self.define("StorePastDCache", STORE_PAST, patch)),
        };
        let call = self.text.replace(store.tokens.clone(), format!("{call}({address}, {})", value.as_ref()?));
        Some(helper.into_iter().chain([call]).collect())
    }

    pub fn bypass_load(&self, patch: &Patch) -> Option<Vec<Splice>> {
        let load = self.load()?;
        let (call, helper) = match load.integer_type() {
            Some(_) => (format!("{}ReadGmByPassDCache", self.api), None),
            None => ("LoadPastDCache".to_owned(), self.define("LoadPastDCache", LOAD_PAST, patch)),
        };
        Some(helper.into_iter().chain([self.text.replace(load.tokens, format!("{call}({})", load.address))]).collect())
    }

    /// A copy from UB in place of the store here. If it `adds`, that is a sum with the old value, and the copy is atomic.
    pub fn dma_store(&self, adds: bool, patch: &Patch) -> Option<Vec<Splice>> {
        let Access { tokens, address, value, addend, has_effects, .. } = self.store()?;
        let (name, helper, value) = match adds {
            true => ("AddByDma", ADD_BY_DMA, addend.filter(|_| !has_effects)?),
            false => ("StoreByDma", STORE_BY_DMA, value?),
        };
        let mut splices = Vec::from_iter(self.define(name, helper, patch));
        splices.extend(self.staging_buffer()?);
        splices.push(self.text.replace(tokens, format!("{name}({address}, {value}, {STAGING})")));
        Some(splices)
    }

    /// Declares 32 bytes of UB beside one of the kernel's own buffers, or with a `TPipe` if it has none.
    fn staging_buffer(&self) -> Option<Vec<Splice>> {
        let (text, api) = (&self.text, self.api);
        let declaration = format!("{api}TBuf<{api}TPosition::VECCALC> {STAGING};");
        if self.has(STAGING) {
            return Some(Vec::new());
        } else if !self.has("TPipe") {
            let pipe = self.unused("pipe");
            let lines = [format!("{api}TPipe {pipe};"), declaration, format!("{pipe}.InitBuffer({STAGING}, 32);")];
            return self.is_in_entry.then(|| text.surround(&self.statements[0], &lines, &[]));
        }
        let calls = || text.find(&["InitBuffer", "("]);
        let call = calls().rfind(|&call| call < self.token).or_else(|| calls().next())?;
        let statements = text.statements_at(call);
        let comma = text.outermost(call + 2..text.tokens()).find(|&token| text.word(token) == ",")?;
        let name = text.word(text.outermost(call + 2..comma).filter(|&token| text.is_name(token)).last()?);
        let is_declared = |&token: &usize| [">", ","].contains(&text.word(token - 1)) && text.word(token - 2) != "-";
        let declared = text.find(&[name]).filter(|&token| token > 1).find(is_declared)?;
        let end = (declared..text.tokens()).find(|&token| text.word(token) == ";")?;
        let allocation = format!("{}InitBuffer({STAGING}, 32);", text.text(statements.last()?.tokens.start..call));
        let mut splices = text.surround(statements.first()?, &[], &[allocation]);
        splices.insert(0, text.insert_after(declared..end + 1, &[declaration]));
        Some(splices)
    }
}

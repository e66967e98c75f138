//! The flushes, barriers and flags that are put between two accesses.

use sim_core::product::{Feature, Product};
use sim_isa::Pipe;

use super::site::{Access, Site};

impl Site {
    /// Flushes the line of `access`, or else the whole cache.
    pub fn flush(&self, access: Option<&Access>, product: &Product) -> Option<String> {
        let api = self.api;
        let (element_type, extent, tensor) = match access {
            Some(Access { element: Some((tensor, index)), element_type: Some(name), has_effects: false, .. }) => {
                let tensor = if index == "0" { tensor.clone() } else { format!("{tensor}[{index}]") };
                (name.as_str(), "SINGLE_CACHE_LINE", tensor)
            }
            Some(_) => return None,
            None => ("uint64_t", "ENTIRE_DATA_CACHE", format!("{api}GlobalTensor<uint64_t>()")),
        };
        let destination = if product.has(Feature::FlushDestination) {
            format!(", {api}DcciDst::CACHELINE_OUT")
        } else {
            String::new()
        };
        let call =
            format!("{api}DataCacheCleanAndInvalid<{element_type}, {api}CacheLine::{extent}{destination}>({tensor});");
        product.has(Feature::Flush).then_some(call)
    }

    pub fn data_barrier(&self, product: &Product) -> Option<String> {
        let api = self.api;
        product.has(Feature::DataSyncBarrier).then(|| format!("{api}DataSyncBarrier<{api}MemDsbT::DDR>();"))
    }

    /// A barrier on one pipe, or on all.
    pub fn pipe_barrier(&self, pipe: Option<Pipe>) -> String {
        format!("{}PipeBarrier<PIPE_{}>();", self.api, pipe.map_or("ALL", Pipe::api_name))
    }

    /// Makes `to` wait for `from`, with the file's own function for that if it has one.
    pub fn flag(&self, from: Pipe, to: Pipe, product: &Product) -> Option<Vec<String>> {
        let (api, [source, target]) = (self.api, [from, to].map(Pipe::api_name));
        let event = format!("{api}HardEvent::{source}_{target}");
        if !product.has(Feature::PipeFlags) || !from.has_event_to(to) {
            return None;
        } else if let Some(function) = self.flag_function() {
            return Some(vec![format!("{function}<{event}>();")]);
        }
        let capitalised = |name: &str| name[..1].to_owned() + &name[1..].to_lowercase();
        let name = self.unused(&format!("event{}To{}", capitalised(source), capitalised(target)));
        // Queues take their IDs from the pipe, so a fixed one is free only where there are none.
        let has_pipe =
            ["TPipe", "TQue", "TBuf", "GetTPipePtr", "AllocTensor", "DeQue"].iter().any(|word| self.has(word));
        let fetch = has_pipe.then(|| format!("const {api}TEventID {name} = GetTPipePtr()->FetchEventID({event});"));
        let id = if has_pipe { name.as_str() } else { "EVENT_ID0" };
        Some(
            fetch
                .into_iter()
                .chain(["SetFlag", "WaitFlag"].map(|call| format!("{api}{call}<{event}>({id});")))
                .collect(),
        )
    }

    /// The name of an earlier function template that takes only an event, and sets it and waits for it.
    fn flag_function(&self) -> Option<&str> {
        let text = &self.text;
        let named = |start: usize| {
            let is_only_parameter = text.is_name(start + 1) && text.word(start + 2) == ">";
            let open = (start..self.token).find(|&token| text.word(token) == "(").filter(|_| is_only_parameter)?;
            let body = open + 2..text.partner(open + 2).filter(|_| text.reads(open, &["(", ")", "{"]))?;
            let has = |call| body.clone().any(|token| text.word(token) == call);
            (has("SetFlag") && has("WaitFlag") && body.end < self.token).then(|| text.word(open - 1))
        };
        text.find(&["HardEvent"]).find_map(named)
    }
}

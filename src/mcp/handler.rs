//! Routes each request to its module, with the caller's shelf.

use std::sync::Arc;

use rmcp::model::*;
use rmcp::service::{NotificationContext, RequestContext, SubscriptionContext};
use rmcp::{ErrorData, RoleServer, ServerHandler};
use tokio_util::sync::CancellationToken;

use super::notify::{self, Audience, LegacySubscriptions};
use super::reach::Reach;
use super::record::Record;
use super::{completion, prompts, resources, tools};
use crate::access::Caller;
use crate::api::{Follower, LiveLibrary, Shelf};
use crate::text::{Inert, clip};

/// rmcp takes one of these for a custom method when its params have the wrong shape.
const METHODS_WITH_PARAMS: [&str; 9] = [
    "tools/call",
    "tools/list",
    "prompts/get",
    "prompts/list",
    "resources/read",
    "resources/list",
    "resources/templates/list",
    "subscriptions/listen",
    "completion/complete",
];
/// Likewise, but the current protocol no longer has these.
const LEGACY_METHODS: [&str; 3] = ["initialize", "resources/subscribe", "resources/unsubscribe"];

type Context = RequestContext<RoleServer>;
type Answer<T> = Result<T, ErrorData>;

#[derive(Clone)]
pub struct Handler {
    library: Arc<LiveLibrary>,
    caller: Arc<Caller>,
    reach: Reach,
    /// Ends the subscriptions.
    ended: CancellationToken,
    legacy: LegacySubscriptions,
}

impl Handler {
    pub fn new(
        library: Arc<LiveLibrary>,
        caller: Arc<Caller>,
        reach: Reach,
        ended: CancellationToken,
    ) -> Self {
        Self { library, caller, reach, ended, legacy: LegacySubscriptions::default() }
    }

    fn instructions(&self) -> String {
        // Some hosts cut instructions at 2 KB.
        let description =
            self.caller.description().map(|text| format!(" ({})", Inert::line(clip(text, 400))));
        let source = self
            .reach
            .folder()
            .map(|folder| format!(", from the folder {}", Inert::line(&folder.to_string_lossy())));
        format!(
            "The documents of {}{}{}. Ask search_knowledge a plain question, read the best \
             matches with read_document, and quote a match's `cite` URI as the source: it never \
             opens other words, and it outlives edits and renames. Once a document is deleted, \
             only staff can open its citations.",
            self.caller.tenant(),
            description.unwrap_or_default(),
            source.unwrap_or_default(),
        )
    }

    #[cfg_attr(not(feature = "http"), expect(unused_variables))]
    fn reach_of<'a>(&'a self, context: &'a Context) -> &'a Reach {
        #[cfg(feature = "http")]
        if let Some(head) = context.extensions.get::<axum::http::request::Parts>() {
            return head.extensions.get().unwrap_or(&self.reach);
        }
        &self.reach
    }

    /// Work that must wait for indexing, or could hold up other callers, is done on another thread.
    async fn with_shelf<T: Send + 'static>(
        &self,
        mut record: Record,
        context: &Context,
        work: impl FnOnce(&mut Shelf, &mut Record) -> Answer<T> + Send + 'static,
    ) -> Answer<T> {
        let reach = self.reach_of(context).clone();
        let turn = match &reach {
            Reach::Remote(remote) => Some(remote.turn(&context.ct).await?),
            Reach::Local { .. } => match self.library.ready_shelf(&self.caller) {
                Some(mut shelf) => return work(&mut shelf, &mut record),
                None => None,
            },
        };
        let (library, caller) = (self.library.clone(), self.caller.clone());
        let answer = tokio::task::spawn_blocking(move || {
            let _turn = turn;
            let answer = work(&mut library.shelf(&caller), &mut record);
            reach.release(record, answer)
        });
        answer.await.unwrap_or_else(|_| {
            Err(ErrorData::internal_error("The request failed unexpectedly.", None))
        })
    }

    /// Starts telling a client of the earlier protocol about changes, once.
    fn start_announcing(&self, peer: rmcp::Peer<RoleServer>) {
        if self.legacy.start() {
            tokio::spawn(self.ended.clone().run_until_cancelled_owned(notify::announce(
                Follower::new(self.library.clone(), self.caller.clone()),
                Audience::Legacy(peer, self.legacy.clone()),
            )));
        }
    }
}

/// The short lists have one page.
fn refuse_cursor(request: Option<PaginatedRequestParams>) -> Answer<()> {
    match request.and_then(|request| request.cursor).filter(|cursor| !cursor.is_empty()) {
        Some(_) => Err(ErrorData::invalid_params("This list has one page. Pass no cursor.", None)),
        None => Ok(()),
    }
}

impl ServerHandler for Handler {
    fn get_info(&self) -> ServerConfig {
        let capabilities = ServerCapabilities::builder()
            .enable_completions()
            .enable_prompts()
            .enable_resources()
            .enable_resources_subscribe()
            .enable_resources_list_changed()
            .enable_tools()
            .build();
        let name = Implementation::new(env!("CARGO_PKG_NAME"), env!("CARGO_PKG_VERSION"));
        ServerConfig::new(capabilities)
            .with_server_info(name)
            .with_instructions(self.instructions())
    }

    async fn list_tools(
        &self,
        request: Option<PaginatedRequestParams>,
        _: Context,
    ) -> Answer<ListToolsResult> {
        refuse_cursor(request).map(|()| ListToolsResult::with_all_items(tools::list(&self.reach)))
    }

    async fn call_tool(
        &self,
        request: CallToolRequestParams,
        context: Context,
    ) -> Answer<CallToolResponse> {
        let tool = tools::named(&request.name, &self.reach)?;
        let (arguments, reach) = (request.arguments.unwrap_or_default(), self.reach.clone());
        let text = |name| arguments.get(name).and_then(|value| value.as_str());
        let mut record = Record::new(tool.name(), text("uri").or(text("id")));
        record.query = text("query").map(str::to_owned);
        self.with_shelf(record, &context, move |shelf, record| {
            Ok(tool.call(shelf, arguments, &reach, record))
        })
        .await
        .map(Into::into)
    }

    async fn list_resources(
        &self,
        request: Option<PaginatedRequestParams>,
        context: Context,
    ) -> Answer<ListResourcesResult> {
        self.with_shelf(Record::new("resources/list", None), &context, move |shelf, _| {
            resources::list(shelf, request.and_then(|request| request.cursor).as_deref())
        })
        .await
    }

    async fn list_resource_templates(
        &self,
        request: Option<PaginatedRequestParams>,
        _: Context,
    ) -> Answer<ListResourceTemplatesResult> {
        refuse_cursor(request)
            .map(|()| ListResourceTemplatesResult::with_all_items(resources::templates()))
    }

    async fn read_resource(
        &self,
        request: ReadResourceRequestParams,
        context: Context,
    ) -> Answer<ReadResourceResponse> {
        let record = Record::new("resources/read", Some(&request.uri));
        self.with_shelf(record, &context, move |shelf, record| {
            resources::read(shelf, request.uri, record)
        })
        .await
        .map(Into::into)
    }

    async fn list_prompts(
        &self,
        request: Option<PaginatedRequestParams>,
        _: Context,
    ) -> Answer<ListPromptsResult> {
        refuse_cursor(request).map(|()| ListPromptsResult::with_all_items(prompts::list()))
    }

    async fn get_prompt(
        &self,
        request: GetPromptRequestParams,
        context: Context,
    ) -> Answer<GetPromptResponse> {
        let arguments = request.arguments.unwrap_or_default();
        let record =
            Record::new("prompts/get", arguments.get("slug").and_then(|slug| slug.as_str()));
        self.with_shelf(record, &context, move |shelf, record| {
            prompts::get(shelf, &request.name, &arguments, record)
        })
        .await
        .map(Into::into)
    }

    async fn complete(
        &self,
        request: CompleteRequestParams,
        context: Context,
    ) -> Answer<CompleteResult> {
        let record = Record::new("completion/complete", None);
        self.with_shelf(record, &context, move |shelf, _| completion::complete(shelf, &request))
            .await
    }

    fn accepted_subscription_filter(
        &self,
        requested: &SubscriptionFilter,
    ) -> Option<SubscriptionFilter> {
        // Any URI is accepted, so that the answer does not tell which exist.
        let mut accepted = requested.clone();
        if let Some(uris) = &mut accepted.resource_subscriptions {
            uris.truncate(self.reach.max_subscriptions());
        }
        Some(accepted)
    }

    async fn listen(&self, context: SubscriptionContext) -> Answer<()> {
        let follower = Follower::new(self.library.clone(), self.caller.clone());
        self.reach.release(Record::new("subscriptions/listen", None), Ok(()))?;
        tokio::select! {
            () = notify::announce(follower, Audience::Listener(context.sink().clone())) => {}
            () = context.cancelled() => {}
            () = self.ended.cancelled() => {}
        }
        Ok(())
    }

    async fn on_initialized(&self, context: NotificationContext<RoleServer>) {
        self.start_announcing(context.peer);
    }

    async fn subscribe(&self, request: SubscribeRequestParams, context: Context) -> Answer<()> {
        self.start_announcing(context.peer.clone());
        let record = Record::new("resources/subscribe", Some(&request.uri));
        let limit = self.reach_of(&context).max_subscriptions();
        if !self.legacy.add(request.uri, limit) {
            let message = format!("A session has at most {limit} subscriptions. End one first.");
            return Err(ErrorData::invalid_params(message, None));
        }
        // A save after this answer must be news, and not part of the first scan.
        self.with_shelf(record, &context, |_, _| Ok(())).await
    }

    async fn unsubscribe(&self, request: UnsubscribeRequestParams, _: Context) -> Answer<()> {
        self.legacy.remove(&request.uri);
        Ok(())
    }

    /// No log message is ever sent, which honours every level.
    #[expect(deprecated, reason = "hosts of the earlier protocols still set a level")]
    async fn set_level(&self, _: SetLevelRequestParams, _: Context) -> Answer<()> {
        Ok(())
    }

    async fn on_custom_request(
        &self,
        request: CustomRequest,
        context: Context,
    ) -> Answer<CustomResult> {
        let method = request.method;
        let is_modern = context
            .meta
            .protocol_version()
            .is_some_and(|version| version >= ProtocolVersion::V_2026_07_28);
        let is_known = METHODS_WITH_PARAMS.contains(&method.as_str())
            || !is_modern && LEGACY_METHODS.contains(&method.as_str());
        Err(match is_known {
            true => ErrorData::invalid_params(
                format!("The params of {method} are missing or have the wrong shape."),
                None,
            ),
            false => ErrorData::new(
                ErrorCode::METHOD_NOT_FOUND,
                format!("Method not found: {method}"),
                None,
            ),
        })
    }
}

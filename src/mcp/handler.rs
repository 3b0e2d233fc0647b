//! Routes each request to its module, with the caller's shelf.

use std::path::Path;
use std::sync::Arc;

use rmcp::model::*;
use rmcp::service::{NotificationContext, RequestContext, SubscriptionContext};
use rmcp::{ErrorData, RoleServer, ServerHandler};
use tokio_util::sync::CancellationToken;

use super::notify::{self, Audience, LegacySubscriptions};
use super::{completion, prompts, resources, tools};
use crate::knowledge::{Caller, Inert, LiveLibrary, Shelf};
use crate::markdown::clip;

/// rmcp takes one of these for a custom method when its params have the wrong shape.
const METHODS_WITH_PARAMS: [&str; 12] = [
    "initialize",
    "tools/call",
    "tools/list",
    "prompts/get",
    "prompts/list",
    "resources/read",
    "resources/list",
    "resources/templates/list",
    "resources/subscribe",
    "resources/unsubscribe",
    "subscriptions/listen",
    "completion/complete",
];

type Context = RequestContext<RoleServer>;
type Answer<T> = Result<T, ErrorData>;

pub struct Handler {
    library: Arc<LiveLibrary>,
    caller: Arc<Caller>,
    instructions: String,
    input_ended: CancellationToken,
    legacy: LegacySubscriptions,
}

pub fn instructions(caller: &Caller, folder: &Path) -> String {
    // Some hosts cut instructions at 2 KB.
    let description = caller
        .description()
        .map(|text| format!(" ({})", Inert::line(clip(text, 400))))
        .unwrap_or_default();
    format!(
        "The documents of {}{description}, from the folder {}. Ask search_knowledge a plain \
         question, read the best \
         matches with read_document, and quote a match's `cite` URI as the source: it opens the \
         same words for good.",
        caller.tenant(),
        Inert::line(&folder.to_string_lossy()),
    )
}

impl Handler {
    pub fn new(
        library: Arc<LiveLibrary>,
        caller: Caller,
        instructions: String,
        input_ended: CancellationToken,
    ) -> Self {
        Self {
            library,
            caller: Arc::new(caller),
            instructions,
            input_ended,
            legacy: LegacySubscriptions::default(),
        }
    }

    /// A request that must wait for indexing does so on another thread, while pings go on.
    async fn with_shelf<T: Send + 'static>(
        &self,
        work: impl FnOnce(&mut Shelf) -> Answer<T> + Send + 'static,
    ) -> Answer<T> {
        if let Some(mut shelf) = self.library.ready_shelf(&self.caller) {
            return work(&mut shelf);
        }
        let (library, caller) = (self.library.clone(), self.caller.clone());
        let answer = tokio::task::spawn_blocking(move || work(&mut library.shelf(&caller))).await;
        answer.unwrap_or_else(|_| {
            Err(ErrorData::internal_error("The request failed unexpectedly.", None))
        })
    }

    /// Starts telling a client of the earlier protocol about changes, once.
    fn start_announcing(&self, peer: rmcp::Peer<RoleServer>) {
        if self.legacy.start() {
            tokio::spawn(notify::announce(
                self.library.follow(self.caller.clone()),
                Audience::Legacy(peer, self.legacy.clone()),
            ));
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
        ServerConfig::new(capabilities).with_server_info(name).with_instructions(&self.instructions)
    }

    async fn list_tools(
        &self,
        request: Option<PaginatedRequestParams>,
        _: Context,
    ) -> Answer<ListToolsResult> {
        refuse_cursor(request).map(|()| ListToolsResult::with_all_items(tools::list()))
    }

    async fn call_tool(
        &self,
        request: CallToolRequestParams,
        _: Context,
    ) -> Answer<CallToolResponse> {
        let tool = tools::named(&request.name)?;
        self.with_shelf(move |shelf| {
            Ok(tool.call(shelf, request.arguments.unwrap_or_default()).into())
        })
        .await
    }

    async fn list_resources(
        &self,
        request: Option<PaginatedRequestParams>,
        _: Context,
    ) -> Answer<ListResourcesResult> {
        self.with_shelf(move |shelf| {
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
        _: Context,
    ) -> Answer<ReadResourceResponse> {
        self.with_shelf(move |shelf| resources::read(shelf, request.uri).map(Into::into)).await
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
        _: Context,
    ) -> Answer<GetPromptResponse> {
        self.with_shelf(move |shelf| {
            prompts::get(shelf, &request.name, &request.arguments.unwrap_or_default())
                .map(Into::into)
        })
        .await
    }

    async fn complete(&self, request: CompleteRequestParams, _: Context) -> Answer<CompleteResult> {
        self.with_shelf(move |shelf| completion::complete(shelf, &request)).await
    }

    fn accepted_subscription_filter(
        &self,
        requested: &SubscriptionFilter,
    ) -> Option<SubscriptionFilter> {
        // Any URI is accepted, so that the answer does not tell which exist.
        Some(requested.clone())
    }

    async fn listen(&self, context: SubscriptionContext) -> Answer<()> {
        tokio::select! {
            () = notify::announce(self.library.follow(self.caller.clone()), Audience::Listener(context.sink().clone())) => {}
            () = context.cancelled() => {}
            () = self.input_ended.cancelled() => {}
        }
        Ok(())
    }

    async fn on_initialized(&self, context: NotificationContext<RoleServer>) {
        self.start_announcing(context.peer);
    }

    async fn subscribe(&self, request: SubscribeRequestParams, context: Context) -> Answer<()> {
        self.start_announcing(context.peer);
        self.legacy.add(request.uri);
        // A save after this answer must be news, and not part of the first scan.
        self.with_shelf(|_| Ok(())).await
    }

    async fn unsubscribe(&self, request: UnsubscribeRequestParams, _: Context) -> Answer<()> {
        self.legacy.remove(&request.uri);
        Ok(())
    }

    async fn on_custom_request(&self, request: CustomRequest, _: Context) -> Answer<CustomResult> {
        let method = request.method;
        Err(match METHODS_WITH_PARAMS.contains(&method.as_str()) {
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

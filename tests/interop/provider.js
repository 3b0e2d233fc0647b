// An OpenID provider on loopback. Usage: node provider.js CLIENT_ID CLIENT_SECRET SCOPE CALLBACK
// It has that client for machines, and the client "page", which redirects to CALLBACK. People sign
// in with any password, under a name such as "ada+Everyone+HR" that lists their groups.
import { generateKeyPairSync } from "node:crypto";
import { once } from "node:events";
import { createServer } from "node:http";
import Provider from "oidc-provider";

const [client_id, client_secret, scope, callback] = process.argv.slice(2);
const server = createServer().listen(0, "127.0.0.1");
await once(server, "listening");
const issuer = `http://127.0.0.1:${server.address().port}`;
const { privateKey } = generateKeyPairSync("rsa", { modulusLength: 2048 });

const provider = new Provider(issuer, {
  jwks: { keys: [privateKey.export({ format: "jwk" })] },
  clients: [
    { client_id, client_secret, grant_types: ["client_credentials"], redirect_uris: [], response_types: [] },
    { client_id: "page", client_secret, redirect_uris: [callback] },
  ],
  pkce: { required: () => true },
  claims: { openid: ["sub"], profile: ["groups"] },
  conformIdTokenClaims: false,
  findAccount: (_, sub) => ({ accountId: sub, claims: () => ({ sub, groups: sub.split("+").slice(1) }) }),
  ttl: { AccessToken: 3600, ClientCredentials: 3600, Grant: 3600, IdToken: 3600, Interaction: 3600, Session: 3600 },
  features: {
    clientCredentials: { enabled: true },
    resourceIndicators: {
      enabled: true,
      getResourceServerInfo: (_, audience) => ({ audience, scope, accessTokenFormat: "jwt" }),
    },
  },
});
server.on("request", provider.callback());
console.error(`listening on ${issuer}`);

/** How tools say that they could not download something. */
export const OFFLINE =
  /ENOTFOUND|EAI_AGAIN|ENETUNREACH|ENOTCACHED|Could not resolve|name resolution|[Nn]etwork is unreachable|dns error|Failed to establish|Could not (fetch|reach)|no such host/;

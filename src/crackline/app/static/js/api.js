// Calls to the server. A refusal becomes an Error that holds the server's own line.

import { saveFile } from "./dom.js";
import { state } from "./state.js";

const ANOTHER_SURVEY = 412;
export const STOPPED = "crackline is not answering. Start it again with crackline review; nothing that was saved is lost.";

export const surveyHeader = () => (state.survey ? { "X-Survey": state.survey.id } : {});
export const photoUrl = (key) => `api/photos/${encodeURIComponent(key)}`;
export const encodePath = (path) => path.split("/").map(encodeURIComponent).join("/");
export const fileUrl = (path) => `api/files/${encodePath(path)}`;

async function request(method, url, body) {
  const headers = { ...surveyHeader(), ...(body && { "Content-Type": "application/json" }) };
  const response = await fetch(url, { method, headers, body: body && JSON.stringify(body) }).catch(() => {
    throw new Error(STOPPED);
  });
  if (response.ok) return response;
  if (response.status === ANOTHER_SURVEY) location.replace("./");
  const { detail } = await response.json().catch(() => ({ detail: "The server failed; its terminal says why." }));
  throw Object.assign(new Error(detail), { status: response.status });
}

export const call = async (method, url, body) => (await request(method, url, body)).json();
export const get = (url) => call("GET", url);
export const download = async (url, name) => saveFile(await (await request("GET", url)).blob(), name);

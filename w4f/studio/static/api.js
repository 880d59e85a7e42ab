// Calls to the studio's server.

const token = new URLSearchParams(location.search).get("token");

async function send(path, body) {
  const isFile = body instanceof Blob;
  const headers = { "X-Studio-Token": token, "Content-Type": isFile ? "application/octet-stream" : "application/json" };
  let response;
  try {
    response = await fetch(`api/${path}`, {
      method: "POST",
      headers,
      body: isFile ? body : JSON.stringify(body ?? {}),
    });
  } catch {
    throw new Error("The studio does not answer. Is w4fc studio still running?");
  }
  if (response.ok) return response;
  throw Object.assign(new Error((await response.json()).error), { status: response.status });
}

export async function call(path, body) {
  return (await send(path, body)).json();
}

export async function download(path, body) {
  const response = await send(path, body);
  const link = document.createElement("a");
  link.download = decodeURIComponent(response.headers.get("X-File-Name"));
  link.href = URL.createObjectURL(await response.blob());
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
}

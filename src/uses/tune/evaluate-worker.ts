import { evaluate } from "./evaluate.js";

export default evaluate;
